#include "loadbalancer/costs.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/grid/hierarchy.hpp"

namespace selvage {
namespace {

/// The total stays well within the integers that a double holds exactly.
constexpr int bits_of_total = 50;

/// Each entry is the sum over the patches that lie beyond it on no axis.
std::vector<std::int64_t> summed_area_table(Int3 counts, std::span<const float> costs,
                                            double units_per_cost) {
  const std::int64_t row = counts[2];
  const std::int64_t plane = row * counts[1];
  std::vector<std::int64_t> sums(costs.size());
  for (std::int64_t first = 0; first < std::ssize(costs); first += row) {
    std::int64_t along_row = 0;
    const bool follows_a_row = first % plane > 0;
    for (std::int64_t n = first; n < first + row; ++n) {
      along_row += static_cast<std::int64_t>(costs[n] * units_per_cost);
      sums[n] = along_row + (follows_a_row ? sums[n - row] : 0);
    }
  }
  for (std::int64_t n = plane; n < std::ssize(sums); ++n) sums[n] += sums[n - plane];
  return sums;
}

}  // namespace

Costs::Costs(const Level& level, std::span<const float> by_patch)
    : Costs(level, 1, [&](int box, Int3 position) {
        if (std::ssize(by_patch) != level.patch_count())
          throw std::invalid_argument("There must be one cost for each patch.");
        return by_patch[level.patch_id(box, position)];
      }) {}

Costs::Costs(const Level& level, int group, const std::function<float(int, Int3)>& cost_of)
    : level_(&level), group_(group) {
  std::vector<std::vector<float>> by_box;
  double total = 0;
  for (int number = 0; number < std::ssize(level.boxes()); ++number) {
    const Box patches = level.boxes()[number].patches();
    const Int3 counts = groups_of(patches, group).hi;
    std::vector<float>& costs = by_box.emplace_back();
    for_each_index({{}, {counts[2], counts[1], counts[0]}}, [&](Int3 reversed) {
      const Int3 cube{reversed[2], reversed[1], reversed[0]};
      const float cost = costs.emplace_back(cost_of(number, cube));
      if (!std::isfinite(cost) || cost < 0)
        throw std::invalid_argument("The cost of a patch must be finite and not negative.");
      total += cost * static_cast<double>((patches_of(cube, group) & patches).volume());
    });
  }
  if (total == 0) return;
  unit_ = std::ldexp(1.0, std::ilogb(total) - bits_of_total);
  for (std::size_t number = 0; number < by_box.size(); ++number) {
    const Int3 counts = groups_of(level.boxes()[number].patches(), group).hi;
    sums_.push_back(summed_area_table(counts, by_box[number], 1 / unit_));
  }
}

std::int64_t Costs::units_of(int grid_box, const Box& patches) const {
  const GridBox& box = level_->boxes()[grid_box];
  if (sums_.empty()) return box.cells_of(patches).volume();
  if (patches.empty()) return 0;
  const std::vector<std::int64_t>& sums = sums_[grid_box];
  const Int3 counts = groups_of(box.patches(), group_).hi;
  // Within a group, the running sum is linear.
  const auto across = [&](int axis, const auto& through) {
    const auto before = [&](int patch) {
      const int whole = patch / group_;
      const int rest = patch % group_;
      return (whole > 0 ? (group_ - rest) * through(whole - 1) : 0) +
             (rest > 0 ? rest * through(whole) : 0);
    };
    return before(patches.hi[axis]) - before(patches.lo[axis]);
  };
  return across(0, [&](std::int64_t i) {
    return across(1, [&](int j) {
      const std::int64_t row = (i * counts[1] + j) * counts[2];
      return across(2, [&](int k) { return sums[row + k]; });
    });
  });
}

int group_size_for(const std::vector<GridBox>& boxes, int ranks) {
  constexpr std::int64_t most_a_rank = 1024;
  for (int group = 1;; group *= 2) {
    std::int64_t count = 0;
    for (const GridBox& box : boxes) count += groups_of(box.patches(), group).volume();
    if (count <= std::max(most_a_rank * ranks, std::ssize(boxes))) return group;
  }
}

Box groups_of(const Box& patches, int group) {
  return LevelMap{.coarser_by = Int3::filled(group)}(patches);
}

Box patches_of(Int3 cube, int group) { return {cube * group, (cube + Int3::filled(1)) * group}; }

}  // namespace selvage
