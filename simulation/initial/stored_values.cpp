#include "simulation/initial/stored_values.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "simulation/initial/stored_array.hpp"
#include "simulation/results/stored_field.hpp"
#include "simulation/sampling/declared_fields.hpp"

namespace selvage {
namespace {

using inspect::offset_in;

/// A box of a stored level in memory, with periodic images where the file has no point.
class LoadedBox {
 public:
  LoadedBox(const StoredValues::OnLevel& level, const Box& box, int components)
      : box_(box),
        components_(components),
        values_(box.volume() * components),
        is_held_(box.volume()) {
    const Int3 periods = level.grid.cells.extent();
    for_each_index(Box{{}, Int3::filled(1)}.grown(level.grid.periodic), [&](Int3 turns) {
      if (turns == Int3{}) return;
      load(level, {turns[0] * periods[0], turns[1] * periods[1], turns[2] * periods[2]});
    });
    load(level, {});
  }

  bool look_up(Int3 point, std::span<Number> values) const {
    if (!box_.contains(point) || !is_held_[offset_in(box_, point)]) return false;
    std::copy_n(&values_[offset_in(box_, point) * components_], components_, values.begin());
    return true;
  }

 private:
  void load(const StoredValues::OnLevel& level, Int3 shift) {
    for (const Box& stored : level.boxes) {
      const Box part = stored.shifted(shift) & box_;
      if (part.empty()) continue;
      const std::vector<Number> read = level.read(part.shifted(-shift));
      for_each_index(part, [&](Int3 point) {
        std::copy_n(&read[offset_in(part, point) * components_], components_,
                    &values_[offset_in(box_, point) * components_]);
        is_held_[offset_in(box_, point)] = true;
      });
    }
  }

  Box box_;
  int components_;
  std::vector<Number> values_;
  std::vector<bool> is_held_;
};

/// Takes stored values to a box of another grid.
struct Regridding {
  const StoredValues& stored;
  int finest;  // of the stored levels that it uses
  const Box& whole;
  const Grid& grid;
  Centring centring;
  bool takes_nearest;
  std::vector<Number> result = std::vector<Number>(whole.volume() * stored.components);

  /// A stored grid of one layer stands for all layers.
  Vec3 position_of(Int3 point) const {
    const Grid& base = stored.levels.front().grid;
    Vec3 position = grid.position(point, centring);
    for (int axis = 0; axis < 3; ++axis) {
      if (base.cells.extent()[axis] > 1) continue;
      position[axis] = std::clamp(position[axis], base.lower()[axis], base.upper()[axis]);
    }
    return position;
  }

  Box needed_of(int level, const Box& box) const {
    const Grid& its = stored.levels[level].grid;
    const auto around = [&](Int3 point) {
      return points_around(index_at(its, stored.centring, position_of(point)));
    };
    const Box needed{around(box.lo).lo, around(box.hi - Int3::filled(1)).hi};
    // A coarser level also stands in for the finer one's points.
    return needed.grown(Int3::filled(level < finest ? 1 : 0)) & its.cells.grown(Int3::filled(2));
  }

  /// In halves, if the stored grid is so much finer that its values would crowd the memory.
  void fill(const Box& box) {
    constexpr std::int64_t most_points = 1 << 20;
    if (needed_of(finest, box).volume() <= most_points) {
      interpolate(box);
      return;
    }
    const Int3 extent = box.extent();
    const auto axis = static_cast<int>(std::ranges::max_element(extent.values) - extent.values);
    const int middle = box.lo[axis] + extent[axis] / 2;
    fill(box.sliced(axis, box.lo[axis], middle));
    fill(box.sliced(axis, middle, box.hi[axis]));
  }

  void interpolate(const Box& box) {
    std::vector<Grid> grids(finest + 1);
    for (int level = 0; level <= finest; ++level) grids[level] = stored.levels[level].grid;
    std::vector<std::optional<LoadedBox>> loaded(grids.size());
    const auto look_up = [&](int level, Int3 point, std::span<Number> values) {
      std::optional<LoadedBox>& its = loaded[level];
      if (!its) its.emplace(stored.levels[level], needed_of(level, box), stored.components);
      return its->look_up(point, values);
    };
    Interpolator interpolator(grids, stored.centring, stored.components, look_up, takes_nearest);
    for_each_index(box, [&](Int3 point) {
      const std::span<const Number> values = interpolator(position_of(point));
      if (values.empty()) {
        throw UnfitFile(
            fmt::format("it has no value at {}", position_text(grid.position(point, centring))),
            fmt::format("Keep the domain within that of the file, which reaches from {} to {}",
                        position_text(grids[0].lower()), position_text(grids[0].upper())));
      }
      std::ranges::copy(values, &result[offset_in(whole, point) * stored.components]);
    });
  }
};

}  // namespace

std::vector<Number> StoredValues::at(const Box& box, const Grid& grid, Centring of_box,
                                     bool takes_nearest) const {
  // Levels beyond the first that is fine enough would only add what this grid cannot hold.
  const auto is_fine_enough = [&](const OnLevel& level) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      return level.grid.spacing[axis] <= grid.spacing[axis] * (1 + 1e-9);
    });
  };
  const auto finest = std::find_if(levels.begin(), levels.end() - 1, is_fine_enough);
  if (of_box == centring && finest->grid.origin == grid.origin &&
      finest->grid.spacing == grid.spacing &&
      std::ranges::any_of(finest->boxes, [&](const Box& held) { return held.contains(box); })) {
    return finest->read(box);
  }
  Regridding regridding{*this,        static_cast<int>(finest - levels.begin()), box, grid, of_box,
                        takes_nearest};
  regridding.fill(box);
  return std::move(regridding.result);
}

}  // namespace selvage
