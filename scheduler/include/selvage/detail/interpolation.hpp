// The kernels that give fine cells their values from the level before.
#pragma once

#include <selvage/heavy_kernel.hpp>
#include <selvage/refinement.hpp>
#include <selvage/views.hpp>

#include <algorithm>

namespace selvage::detail {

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
        known_(how.known),
        weight_(static_cast<T>(how.weight)) {
    const Int3 stored = nearest_in(how.stored, cell_);
    for (int axis = 0; axis < 3; ++axis) {
      const int ratio = how.ratio[axis];
      const T half = 1 / static_cast<T>(2 * ratio);
      offset_[axis] = static_cast<T>(2 * (fine[axis] - cell_[axis] * ratio) + 1 - ratio) * half;
      farthest_[axis] = static_cast<T>(ratio - 1) * half;
      // Beyond a side, only the cell's own layer counts.
      if (known_.lo[axis] <= cell_[axis] && cell_[axis] < known_.hi[axis]) continue;
      known_.lo[axis] = stored[axis];
      known_.hi[axis] = stored[axis] + 1;
    }
  }

  SELVAGE_FUNCTION Int3 cell() const { return nearest_in(known_, cell_); }
  /// These two lead from the coarse cell's middle to the fine cell's, and to the outermost one's.
  SELVAGE_FUNCTION Vec<T, 3> offset() const { return offset_; }
  SELVAGE_FUNCTION Vec<T, 3> farthest() const { return farthest_; }

  /// Linear in time and space. The fine cells keep the coarse cell's mean, and stay within the
  /// range of its neighbours.
  template <class View>
  SELVAGE_FUNCTION LinearCell<T> fit(const View& first, const View& second, int component) const {
    const auto sample = [&](Int3 near) {
      const Int3 at = nearest_in(known_, near);
      const T start = first.component(at, component);
      return weight_ == 0 ? start : start + weight_ * (second.component(at, component) - start);
    };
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
  Box known_;
  T weight_;
  Vec<T, 3> offset_{};
  Vec<T, 3> farthest_{};
};

/// It counts components at run time, so that a few kernels serve every field. Integers are copied.
template <class T>
struct Interpolation {
  static constexpr HeavyKernel on_gpu{};
  Resampling how;

  SELVAGE_FUNCTION void operator()(Point p, InOut<T> fine, In<T> first, In<T> second) const {
    const CoarseStencil<std::conditional_t<std::is_integral_v<T>, double, T>> stencil(how, p);
    for (int n = 0; n < how.components; ++n) {
      if constexpr (std::is_integral_v<T>) {
        *fine.address(p, n) = first.component(stencil.cell(), n);
      } else {
        *fine.address(p, n) = stencil.fit(first, second, n).at(stencil.offset());
      }
    }
  }
};

/// All fine cells of a coarse one test the same corners, so they decide alike and keep its mean.
template <class T, int N, class Test>
struct TestedInterpolation {
  static constexpr HeavyKernel on_gpu{};
  using Value = Vec<T, N>;
  Resampling how;
  Test test;

  SELVAGE_FUNCTION void operator()(Point p, InOut<Value> fine, In<Value> first,
                                   In<Value> second) const {
    const CoarseStencil<T> stencil(how, p);
    LinearCell<T> linear[N];
    SELVAGE_UNROLL
    for (int n = 0; n < N; ++n) linear[n] = stencil.fit(first, second, n);
    const auto value_at = [&](const Vec<T, 3>& offset) {
      Value value{};
      SELVAGE_UNROLL
      for (int n = 0; n < N; ++n) value[n] = linear[n].at(offset);
      return value;
    };
    const Value coarse = first[stencil.cell()];
    bool passes = true;
    for (int corner = 0; corner < 8 && passes; ++corner) {
      Vec<T, 3> offset = stencil.farthest();
      SELVAGE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if ((corner >> axis) % 2 == 1) offset[axis] = -offset[axis];
      }
      passes = test(coarse, value_at(offset));
    }
    fine[p] = passes ? value_at(stencil.offset()) : coarse;
  }
};

}  // namespace selvage::detail
