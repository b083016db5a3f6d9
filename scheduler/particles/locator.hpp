#pragma once

#include <selvage/geometry.hpp>
#include <selvage/intrinsics.hpp>
#include "core/grid/hierarchy.hpp"

#include <cmath>

namespace selvage::particles {

/// The one rule for which cell holds a position. It gives the same answer on cores and on GPUs.
class Locator {
 public:
  /// All levels count in the cells of the finest, so that rounding cannot make them disagree.
  Locator(const Hierarchy& levels, int level)
      : grid_(levels[level].grid()),
        lower_(levels[0].grid().lower()),
        upper_(levels[0].grid().upper()),
        finest_spacing_(levels[levels.input_levels() - 1].grid().spacing) {
    const Int3 ratio = levels.map(level, levels.input_levels() - 1).finer_by;
    for (int axis = 0; axis < 3; ++axis) inverse_ratio_[axis] = 1.0 / ratio[axis];
  }

  /// Brings a finite position into the first period, and says whether that has changed it.
  SELVAGE_FUNCTION bool wrap(Vec3& position) const {
    bool has_changed = false;
    for (int axis = 0; axis < 3; ++axis) {
      double& x = position[axis];
      const bool is_beyond = x < lower_[axis] || x >= upper_[axis];
      if (grid_.periodic[axis] == 0 || !is_beyond || !std::isfinite(x)) continue;
      const double period = upper_[axis] - lower_[axis];
      x -= period * std::floor((x - lower_[axis]) / period);
      // Rounding may leave it just outside, which is next to the periodic face.
      if (x < lower_[axis] || x >= upper_[axis]) x = lower_[axis];
      has_changed = true;
    }
    return has_changed;
  }

  /// Whether it lies in the box around the domain, or on its sides.
  SELVAGE_FUNCTION bool holds(const Vec3& position) const {
    bool is_inside = true;
    for (int axis = 0; axis < 3; ++axis) {
      is_inside = is_inside && position[axis] >= lower_[axis] && position[axis] <= upper_[axis];
    }
    return is_inside;
  }

  /// For a position that it holds.
  SELVAGE_FUNCTION Int3 cell_of(const Vec3& position) const {
    Int3 cell{};
    for (int axis = 0; axis < 3; ++axis) {
      const int below = static_cast<int>(index_along(axis, position[axis]));
      const int last = grid_.cells.hi[axis] - 1;
      cell[axis] = below < grid_.cells.lo[axis] ? grid_.cells.lo[axis] : below;
      cell[axis] = below > last ? last : cell[axis];
    }
    return cell;
  }

  /// The number in `numbered` of the cell of a position that needs no wrapping and lies in `cells`,
  /// and otherwise NaN. It has no branches, so that a loop over positions can be vectorised.
  SELVAGE_FUNCTION double number_within(const Box& cells, const Box& numbered,
                                        const Vec3& position) const {
    double number = 0;
    SELVAGE_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      const double x = position[axis];
      const double index = index_along(axis, x);
      number = number * (numbered.hi[axis] - numbered.lo[axis]) + (index - numbered.lo[axis]);
      number = x >= lower_[axis] ? number : NAN;
      number = x < upper_[axis] ? number : NAN;
      number = index >= cells.lo[axis] ? number : NAN;
      number = index < cells.hi[axis] ? number : NAN;
    }
    return number;
  }

 private:
  SELVAGE_FUNCTION double index_along(int axis, double x) const {
    const double finest = std::floor((x - grid_.origin[axis]) / finest_spacing_[axis]);
    return std::floor((finest + 0.5) * inverse_ratio_[axis]);
  }

  Grid grid_;
  Vec3 lower_;
  Vec3 upper_;
  Vec3 finest_spacing_;
  Vec3 inverse_ratio_{};
};

/// Numbers the cells of a box, x fastest.
constexpr int number_in(const Box& box, Int3 cell) {
  const Int3 within = cell - box.lo;
  return within[0] + box.extent()[0] * (within[1] + box.extent()[1] * within[2]);
}

}  // namespace selvage::particles
