#include "loadbalancer/costs.hpp"

#include <cmath>
#include <stdexcept>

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

Costs::Costs(const Level& level, std::span<const float> by_patch) : level_(&level) {
  if (std::ssize(by_patch) != level.patch_count()) {
    throw std::invalid_argument("There must be one cost for each patch.");
  }
  double total = 0;
  for (const float cost : by_patch) {
    if (!std::isfinite(cost) || cost < 0) {
      throw std::invalid_argument("The cost of a patch must be finite and not negative.");
    }
    total += cost;
  }
  if (total == 0) return;
  unit_ = std::ldexp(1.0, std::ilogb(total) - bits_of_total);
  for (int box = 0; box < std::ssize(level.boxes()); ++box) {
    const Box patches = level.boxes()[box].patches();
    sums_.push_back(summed_area_table(
        patches.hi, by_patch.subspan(level.patch_id(box, {}), patches.volume()), 1 / unit_));
  }
}

std::int64_t Costs::units_of(int grid_box, const Box& patches) const {
  const GridBox& box = level_->boxes()[grid_box];
  if (sums_.empty()) return box.cells_of(patches).volume();
  if (patches.empty()) return 0;
  const std::vector<std::int64_t>& sums = sums_[grid_box];
  const auto across = [&](int axis, const auto& up_to) {
    return up_to(patches.hi[axis] - 1) - (patches.lo[axis] > 0 ? up_to(patches.lo[axis] - 1) : 0);
  };
  return across(0, [&](std::int64_t i) {
    return across(1, [&](int j) {
      const std::int64_t row = (i * box.patch_counts[1] + j) * box.patch_counts[2];
      return across(2, [&](int k) { return sums[row + k]; });
    });
  });
}

}  // namespace selvage
