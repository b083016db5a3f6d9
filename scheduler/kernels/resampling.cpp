// These kernels count components at run time, so that a few of them serve every field.
#include "scheduler/kernels/resampling.hpp"

#include <selvage/detail/interpolation.hpp>
#include <selvage/detail/task_bodies.hpp>

namespace selvage {
namespace {

template <class T>
struct Interpolation {
  static constexpr HeavyKernel on_gpu{};
  Resampling how;

  SELVAGE_FUNCTION void operator()(Point p, In<T> later, In<T> earlier, InOut<T> fine) const {
    using Real = std::conditional_t<std::is_integral_v<T>, double, T>;
    const Box cells = detail::fine_cells_at(p, how);
    const detail::CoarseStencil<Real> stencil(how, cells.lo);
    for (int n = 0; n < how.components; ++n) {
      if constexpr (std::is_integral_v<T>) {
        const T value = earlier.component(stencil.known(stencil.cell()), n);
        for_each_index(cells, [&](Int3 cell) { *fine.address(cell, n) = value; });
      } else {
        const detail::LinearCell<T> linear = stencil.fit(earlier, later, n);
        for_each_index(
            cells, [&](Int3 cell) { *fine.address(cell, n) = linear.at(stencil.offset_of(cell)); });
      }
    }
  }
};

/// The sum of several coarse fields with their weights, as one view.
template <class T>
struct WeightedSum {
  In<T> terms[Resampling::most_terms];
  const T* weights;
  int count;

  /// In differences, so that a constant stays exactly that.
  SELVAGE_FUNCTION T component(Int3 point, int number) const {
    const T first = terms[0].component(point, number);
    T sum = first;
    SELVAGE_UNROLL
    for (int n = 1; n < Resampling::most_terms; ++n) {
      if (n < count) sum += weights[n] * (terms[n].component(point, number) - first);
    }
    return sum;
  }
};

/// Along a staggered axis it is linear between two coarse points, and along the others as for
/// cells.
template <class T>
struct Combination {
  static constexpr HeavyKernel on_gpu{};
  Resampling how;
  int count;
  T weights[Resampling::most_terms] = {};

  SELVAGE_FUNCTION void operator()(Point p, In<T> a, In<T> b, In<T> c, In<T> d, In<T> e,
                                   InOut<T> fine) const {
    const WeightedSum<T> coarse{{a, b, c, d, e}, weights, count};
    for (int n = 0; n < how.components; ++n) *fine.address(p, n) = between<2>(coarse, how, p, n);
  }

 private:
  /// Each staggered axis in turn is reduced to one layer of coarse points.
  template <int Axis>
  SELVAGE_FUNCTION T between(const WeightedSum<T>& coarse, Resampling layer, Int3 point,
                             int component) const {
    if constexpr (Axis < 0) {
      const detail::CoarseStencil<T> stencil(layer, point);
      return stencil.fit(coarse, coarse, component).at(stencil.offset_of(point));
    } else {
      const int ratio = how.ratio[Axis];
      const int below = coarse_index(point, how.ratio)[Axis];
      const int beyond = how.stagger[Axis] * (point[Axis] - below * ratio);
      T value = 0;
      for (int side = 0; side < (beyond == 0 ? 1 : 2); ++side) {
        if (how.stagger[Axis] == 1) {
          point[Axis] = nearest_known<Axis>(below + side);
          layer.ratio[Axis] = 1;
          layer.known = layer.known.sliced(Axis, point[Axis], point[Axis] + 1);
        }
        const T own = between<Axis - 1>(coarse, layer, point, component);
        value = side == 0 ? own : value + (own - value) * beyond / ratio;
      }
      return value;
    }
  }

  template <int Axis>
  SELVAGE_FUNCTION int nearest_known(int index) const {
    if (how.known.lo[Axis] <= index && index < how.known.hi[Axis]) return index;
    return std::min(std::max(index, how.stored.lo[Axis]), how.stored.hi[Axis] - 1);
  }
};

/// Integers come only with a ratio of 1, which copies them.
template <class T>
struct Mean {
  static constexpr HeavyKernel on_gpu{};
  Int3 ratio;
  Int3 counts;  ///< Of the fine points that make up a coarse one.
  int components;

  /// The usual counts are constants, so that their loops are unrolled.
  SELVAGE_FUNCTION void operator()(Point p, InOut<T> coarse, In<T> fine) const {
    if (counts == Int3{1, 1, 1}) {
      take(p, {1, 1, 1}, coarse, fine);
    } else if (counts == Int3{2, 2, 1}) {
      take(p, {2, 2, 1}, coarse, fine);
    } else if (counts == Int3{2, 2, 2}) {
      take(p, {2, 2, 2}, coarse, fine);
    } else {
      take(p, counts, coarse, fine);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION void take(Int3 p, Int3 parts, const InOut<T>& coarse,
                                        const In<T>& fine) const {
    const Int3 first{p[0] * ratio[0], p[1] * ratio[1], p[2] * ratio[2]};
    const T share = 1 / static_cast<T>(parts[0] * parts[1] * parts[2]);
    for (int n = 0; n < components; ++n) {
      T sum = -T{0};
      for (int k = 0; k < parts[2]; ++k) {
        for (int j = 0; j < parts[1]; ++j) {
          for (int i = 0; i < parts[0]; ++i) sum += fine.component(first + Int3{i, j, k}, n);
        }
      }
      *coarse.address(p, n) = sum * share;
    }
  }
};

/// Sets the faces inside a coarse cell from those on its sides, so that all its fine cells have one
/// divergence. For a ratio of 2 this is the prolongation of Toth and Roe (2002).
///
/// Between opposite sides, each row of cells has a mean stretch. How that varies from row to row is
/// made up for by the other two components, each along its own axis.
template <class T>
struct EvenDivergence {
  static constexpr HeavyKernel on_gpu{};
  Int3 ratio;
  Int3 has_two_sides;

  SELVAGE_FUNCTION void operator()(Point p, InOut<T> x, InOut<T> y, InOut<T> z) const {
    const Box cells = detail::fine_cells_of(coarse_index(p, ratio), ratio);
    set_low_face<0>(p, cells, x, y, z);
    set_low_face<1>(p, cells, y, z, x);
    set_low_face<2>(p, cells, z, x, y);
  }

 private:
  template <int Axis>
  SELVAGE_FUNCTION void set_low_face(const Point& p, const Box& cells, const InOut<T>& own,
                                     const InOut<T>& next, const InOut<T>& last) const {
    if (p[Axis] == cells.lo[Axis]) return;
    const Box row = Box{p, p + Int3::filled(1)}.sliced(Axis, cells.lo[Axis], cells.hi[Axis]);
    const Box before = row.sliced(Axis, cells.lo[Axis], p[Axis]);
    const double rate = stretch<Axis>(p, own, cells, row.sliced(Axis, p[Axis], p[Axis] + 1)) -
                        excess<(Axis + 1) % 3, (Axis + 2) % 3>(p, next, cells, before, row) -
                        excess<(Axis + 2) % 3, (Axis + 1) % 3>(p, last, cells, before, row);
    own[p] = own[row.lo] + static_cast<T>(rate * before.extent()[Axis] * p.spacing()[Axis]);
  }

  /// Of the stretch along `Axis` in a part of a row, over that in the whole row. What varies along
  /// `Across` too is shared with the component along that.
  template <int Axis, int Across>
  SELVAGE_FUNCTION double excess(const Point& p, const InOut<T>& faces, const Box& cells,
                                 const Box& part, const Box& row) const {
    const auto twice_mean = [&](const Box& box) {
      return stretch<Axis>(p, faces, cells, box) +
             stretch<Axis>(p, faces, cells, box.sliced(Across, cells.lo[Across], cells.hi[Across]));
    };
    return 0.5 * (twice_mean(part) - twice_mean(row));
  }

  /// The mean over the rows along `Axis` that go through `box`, which is one cell thick.
  template <int Axis>
  SELVAGE_FUNCTION double stretch(const Point& p, const InOut<T>& faces, const Box& cells,
                                  const Box& box) const {
    if (has_two_sides[Axis] == 0) return 0;
    double sum = 0;
    for_each_index(box.sliced(Axis, cells.lo[Axis], cells.lo[Axis] + 1),
                   [&](Int3 low) { sum += faces[low + unit(Axis) * ratio[Axis]] - faces[low]; });
    return sum / (static_cast<double>(box.volume()) * ratio[Axis] * p.spacing()[Axis]);
  }
};

template <class T>
detail::KernelCall kernel_for(const Resampling& how, std::span<const double> weights) {
  using enum Resampling::Kind;
  if (how.kind == mean) {
    Int3 counts = how.ratio;
    for (int axis = 0; axis < 3; ++axis) counts[axis] = how.stagger[axis] == 1 ? 1 : counts[axis];
    return detail::KernelBody<Mean<T>, InOut<T>, In<T>>{{how.ratio, counts, how.components}};
  }
  if constexpr (std::is_floating_point_v<T>) {
    using Term = In<T>;
    if (how.kind == divergence) {
      return detail::KernelBody<EvenDivergence<T>, InOut<T>, InOut<T>, InOut<T>>{
          {how.ratio, how.stagger}};
    }
    if (how.kind == combination) {
      Combination<T> kernel{how, static_cast<int>(weights.size())};
      std::ranges::transform(weights, kernel.weights, [](double w) { return static_cast<T>(w); });
      return detail::KernelBody<Combination<T>, Term, Term, Term, Term, Term, InOut<T>>{kernel};
    }
  }
  return detail::KernelBody<Interpolation<T>, In<T>, In<T>, InOut<T>>{{how}};
}

}  // namespace

detail::KernelCall resampling_kernel(const Resampling& how, std::span<const double> weights) {
  return with_scalar(how.scalar, [&]<class T>(T) { return kernel_for<T>(how, weights); });
}

}  // namespace selvage
