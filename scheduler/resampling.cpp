// These kernels count components at run time, so that a few of them serve every field.
#include "resampling.hpp"

#include <algorithm>
#include <selvage/detail/task_bodies.hpp>

namespace selvage {
namespace {

template <class T>
constexpr T magnitude(T value) {
  return value < 0 ? -value : value;
}

constexpr Int3 nearest_in(const Box& box, Int3 cell) {
  for (int axis = 0; axis < 3; ++axis)
    cell[axis] = std::min(std::max(cell[axis], box.lo[axis]), box.hi[axis] - 1);
  return cell;
}

/// The monotonised central slope.
template <class T>
constexpr T limited(T below, T above) {
  if (!(below * above > 0)) return 0;
  const T size =
      std::min(2 * std::min(magnitude(below), magnitude(above)), magnitude(below + above) / 2);
  return below < 0 ? -size : size;
}

/// Linear in time and within each coarse cell. The fine cells keep its mean, and stay within the
/// range of its neighbours. Integers are copied.
template <class T>
struct Interpolation {
  static constexpr HeavyKernel on_gpu{};
  Resampling how;

  /// The coarse cells that count around `cell`. Beyond a side, they are its own layer.
  SELVAGE_FUNCTION Box known_around(Int3 cell) const {
    Box known = how.known;
    const Int3 stored = nearest_in(how.stored, cell);
    for (int axis = 0; axis < 3; ++axis) {
      if (known.lo[axis] <= cell[axis] && cell[axis] < known.hi[axis]) continue;
      known.lo[axis] = stored[axis];
      known.hi[axis] = stored[axis] + 1;
    }
    return known;
  }

  /// `offset` leads from the middle of `cell` to the fine cell's, and `farthest` to the outermost.
  template <class Sample>
  SELVAGE_FUNCTION T within(Int3 cell, Vec<T, 3> offset, Vec<T, 3> farthest,
                            const Sample& sample) const {
    const T middle = sample(cell);
    T change = 0;
    T largest_change = 0;
    T rise = 0;
    T fall = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const T below = middle - sample(cell - unit(axis));
      const T above = sample(cell + unit(axis)) - middle;
      const T slope = limited(below, above);
      change += slope * offset[axis];
      largest_change += magnitude(slope) * farthest[axis];
      rise = std::max(rise, std::max(-below, above));
      fall = std::max(fall, std::max(below, -above));
    }
    const T room = std::min(rise, fall);
    return middle + (largest_change > room ? change * (room / largest_change) : change);
  }

  SELVAGE_FUNCTION void operator()(Point p, InOut<T> fine, In<T> first, In<T> second) const {
    const Int3 cell = coarse_index(p, how.ratio);
    const Box known = known_around(cell);
    if constexpr (std::is_integral_v<T>) {
      for (int n = 0; n < how.components; ++n)
        *fine.address(p, n) = first.component(nearest_in(known, cell), n);
    } else {
      Vec<T, 3> offset{};
      Vec<T, 3> farthest{};
      for (int axis = 0; axis < 3; ++axis) {
        const int ratio = how.ratio[axis];
        const T half = 1 / static_cast<T>(2 * ratio);
        offset[axis] = static_cast<T>(2 * (p[axis] - cell[axis] * ratio) + 1 - ratio) * half;
        farthest[axis] = static_cast<T>(ratio - 1) * half;
      }
      const auto weight = static_cast<T>(how.weight);
      for (int n = 0; n < how.components; ++n) {
        *fine.address(p, n) = within(cell, offset, farthest, [&](Int3 near) {
          const Int3 at = nearest_in(known, near);
          const T start = first.component(at, n);
          return weight == 0 ? start : start + weight * (second.component(at, n) - start);
        });
      }
    }
  }
};

template <class T>
struct Mean {
  static constexpr HeavyKernel on_gpu{};
  Int3 ratio;
  int components;

  SELVAGE_FUNCTION void operator()(Point p, InOut<T> coarse, In<T> fine) const {
    const Int3 first{p[0] * ratio[0], p[1] * ratio[1], p[2] * ratio[2]};
    const T share = 1 / static_cast<T>(ratio[0] * ratio[1] * ratio[2]);
    for (int n = 0; n < components; ++n) {
      T sum = -T{0};
      for (int k = 0; k < ratio[2]; ++k) {
        for (int j = 0; j < ratio[1]; ++j) {
          for (int i = 0; i < ratio[0]; ++i) sum += fine.component(first + Int3{i, j, k}, n);
        }
      }
      *coarse.address(p, n) = sum * share;
    }
  }
};

template <class T>
detail::KernelCall kernel_for(const Resampling& how) {
  if constexpr (std::is_floating_point_v<T>) {
    if (how.kind == Resampling::Kind::mean) {
      return detail::KernelBody<Mean<T>, InOut<T>, In<T>>{{how.ratio, how.components}};
    }
  }
  return detail::KernelBody<Interpolation<T>, InOut<T>, In<T>, In<T>>{{how}};
}

}  // namespace

detail::KernelCall resampling_kernel(const Resampling& how) {
  if (how.scalar == detail::Scalar::float64) return kernel_for<double>(how);
  if (how.scalar == detail::Scalar::float32) return kernel_for<float>(how);
  if (how.scalar == detail::Scalar::int32) return kernel_for<std::int32_t>(how);
  return kernel_for<std::int64_t>(how);
}

}  // namespace selvage
