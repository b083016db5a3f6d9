// The limited linear interpolation from a coarser level.
#pragma once

#include <selvage/refinement.hpp>
#include <selvage/views.hpp>

#include <algorithm>

namespace selvage::detail {

constexpr Box fine_cells_of(Int3 coarse, Int3 ratio) {
  const Int3 first{coarse[0] * ratio[0], coarse[1] * ratio[1], coarse[2] * ratio[2]};
  return {first, first + ratio};
}

/// The cells that an interpolation computes at one of its points.
constexpr Box fine_cells_at(Int3 point, const Resampling& how) {
  return fine_cells_of(point, how.by_coarse_cells ? how.ratio : Int3::filled(1));
}

/// One component within one coarse cell. Offsets count coarse cells from its middle.
template <class T>
struct LinearCell {
  T middle;
  Vec<T, 3> slopes;
  T scale;  ///< Of all slopes together, so that they make no new extreme.

  SELVAGE_FUNCTION T at(const Vec<T, 3>& offset) const {
    T change = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) change += slopes[axis] * offset[axis];
    return middle + change * scale;
  }
};

/// Where a fine cell lies among the coarse ones.
template <class T>
class CoarseStencil {
 public:
  SELVAGE_FUNCTION CoarseStencil(const Resampling& how, Int3 fine)
      : cell_(coarse_index(fine, how.ratio)),
        ratio_(how.ratio),
        known_(how.known),
        weight_(static_cast<T>(how.weight)) {
    const Int3 stored = nearest_in(how.stored, cell_);
    for (int axis = 0; axis < 3; ++axis) {
      const int ratio = how.ratio[axis];
      half_[axis] = 1 / static_cast<T>(2 * ratio);
      farthest_[axis] = static_cast<T>(ratio - 1) * half_[axis];
      // Beyond a side, only the cell's own layer counts.
      if (known_.lo[axis] <= cell_[axis] && cell_[axis] < known_.hi[axis]) continue;
      known_.lo[axis] = stored[axis];
      known_.hi[axis] = stored[axis] + 1;
    }
  }

  SELVAGE_FUNCTION Int3 cell() const { return cell_; }
  /// The cell that stands for a coarse one, which may lie beyond a side.
  SELVAGE_FUNCTION Int3 known(Int3 near) const { return nearest_in(known_, near); }
  /// These two lead from the coarse cell's middle to a fine cell's, and to the outermost one's.
  SELVAGE_FUNCTION Vec<T, 3> offset_of(Int3 fine) const {
    Vec<T, 3> offset{};
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int within = fine[axis] - cell_[axis] * ratio_[axis];
      offset[axis] = static_cast<T>(2 * within + 1 - ratio_[axis]) * half_[axis];
    }
    return offset;
  }
  SELVAGE_FUNCTION Vec<T, 3> farthest() const { return farthest_; }

  /// Linear in time.
  template <class View>
  SELVAGE_FUNCTION T value(const View& first, const View& second, Int3 near, int component) const {
    const Int3 at = known(near);
    const T start = first.component(at, component);
    return weight_ == 0 ? start : start + weight_ * (second.component(at, component) - start);
  }

  /// Linear in time and space. The fine cells keep the coarse cell's mean, and stay within the
  /// range of its neighbours.
  template <class View>
  SELVAGE_FUNCTION LinearCell<T> fit(const View& first, const View& second, int component) const {
    const auto sample = [&](Int3 near) { return value(first, second, near, component); };
    LinearCell<T> linear{sample(cell_), {}, 1};
    T largest_change = 0;
    T rise = 0;
    T fall = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const T below = linear.middle - sample(cell_ - unit(axis));
      const T above = sample(cell_ + unit(axis)) - linear.middle;
      linear.slopes[axis] = monotonised_central(below, above);
      largest_change += magnitude(linear.slopes[axis]) * farthest_[axis];
      rise = std::max(rise, std::max(-below, above));
      fall = std::max(fall, std::max(below, -above));
    }
    const T room = std::min(rise, fall);
    if (largest_change > room) linear.scale = room / largest_change;
    return linear;
  }

 private:
  static constexpr T magnitude(T value) { return value < 0 ? -value : value; }

  static constexpr T monotonised_central(T below, T above) {
    if (!(below * above > 0)) return 0;
    const T size =
        std::min(2 * std::min(magnitude(below), magnitude(above)), magnitude(below + above) / 2);
    return below < 0 ? -size : size;
  }

  static constexpr Int3 nearest_in(const Box& box, Int3 cell) {
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = std::min(std::max(cell[axis], box.lo[axis]), box.hi[axis] - 1);
    return cell;
  }

  Int3 cell_;
  Int3 ratio_;
  Box known_;
  T weight_;
  Vec<T, 3> half_{};  // of a fine cell
  Vec<T, 3> farthest_{};
};

}  // namespace selvage::detail
