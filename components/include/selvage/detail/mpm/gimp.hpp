// The generalised interpolation: the linear weight, averaged over a box around the particle. It is
// a product of one factor for each axis.
#pragma once

#include <selvage/array_views.hpp>
#include <selvage/components/mpm/tensor.hpp>
#include <selvage/detail/mpm/row.hpp>

namespace selvage::detail::mpm {

using components::solids::Tensor;

template <class T>
struct FactorOf {
  T value;
  T slope;  ///< By the particle's position, in cells.
};
using Factor = FactorOf<double>;

/// Of a particle along one axis, in cells.
template <class T>
struct WidthOf {
  T half;
  T inverse;  ///< Of the whole width.
};
using Width = WidthOf<double>;

/// `offset` leads from the node to the particle, in cells. It has no branches, which a core would
/// mispredict: the linear weight, less a rounded peak, and with rounded feet.
template <class T, class W>
SELVAGE_FUNCTION FactorOf<T> gimp_factor(T offset, WidthOf<W> width) {
  using std::abs;
  using std::copysign;
  const T distance = abs(offset);
  const T peak = positive_part(width.half - distance);
  const T foot = positive_part(width.half - abs(1 - distance));
  const T fall =
      0.5 + copysign(0.5 - width.inverse * foot, 1 - distance) - 2 * width.inverse * peak;
  return {positive_part(1 - distance) + width.inverse * (0.5 * foot * foot - peak * peak),
          copysign(fall, -offset)};
}

/// A field of the nodes at a particle, and a second one that says how it changes.
template <int N>
struct Sampled {
  Vec<double, N> value;
  Vec<double, N> change;
  Vec<double, 3 * N> gradient;  ///< Of the value, by component and then by axis.
};

/// A particle's factors for the three nodes that it reaches along y or z.
struct Span {
  int first;
  Factor factors[3];
};

/// The sums over y and z at the nodes of one x, or as `Row`s at those of all.
template <int N, class T>
struct PlaneSums {
  T value[N] = {};
  T change[N] = {};
  T along_y[N] = {};
  T along_z[N] = {};

  template <class Field>
  SELVAGE_FUNCTION PlaneSums(int i, const Span& ys, const Span& zs, const Field& a,
                             const Field& b) {
    SELVAGE_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Factor z = zs.factors[k];
      if (may_skip(z)) continue;
      SELVAGE_UNROLL
      for (int n = 0; n < N; ++n) {
        T mean{};
        T slope{};
        T other{};
        SELVAGE_UNROLL
        for (int j = 0; j < 3; ++j) {
          const Factor y = ys.factors[j];
          const Int3 node{i, ys.first + j, zs.first + k};
          const T here = load(a, node, n);
          mean = j == 0 ? y.value * here : mean + y.value * here;
          slope = j == 0 ? y.slope * here : slope + y.slope * here;
          const T share = y.value * load(b, node, n);
          other = j == 0 ? share : other + share;
        }
        value[n] += z.value * mean;
        along_y[n] += z.value * slope;
        along_z[n] += z.slope * mean;
        change[n] += z.value * other;
      }
    }
  }

  /// Not on a GPU, where the loads of each plane would then wait for the plane before.
  SELVAGE_FUNCTION static bool may_skip(Factor z) {
    return !SELVAGE_ON_GPU && z.slope == 0 && z.value == 0;
  }

  /// Calls `add(total, term)` for each of the totals.
  template <class Add>
  SELVAGE_FUNCTION void weigh(const FactorOf<T>& x, Sampled<N>& totals, const Add& add) const {
    SELVAGE_UNROLL
    for (int n = 0; n < N; ++n) {
      add(totals.value[n], x.value * value[n]);
      add(totals.change[n], x.value * change[n]);
      add(totals.gradient[3 * n], x.slope * value[n]);
      add(totals.gradient[3 * n + 1], x.value * along_y[n]);
      add(totals.gradient[3 * n + 2], x.value * along_z[n]);
    }
  }

  template <class Field>
  SELVAGE_FUNCTION static T load(const Field& field, Int3 node, int component) {
    if constexpr (std::is_same_v<T, double>) {
      return field.component(node, component);
    } else {
      return T::load(field.address(node, component));
    }
  }
};

struct Gimp {
  Vec3 origin;
  Vec3 spacing;
  Vec3 inverse_spacing;
  Width widest[3];  ///< Of any particle, and of all if they have no `resolution` of their own.

  /// A position in cells, rounded as Uintah rounds it. A weight that is barely above zero still
  /// adds to the velocity's gradient, since its node is as light. So the last bit matters on a
  /// lattice.
  SELVAGE_FUNCTION double in_cells(double position, int axis) const {
    const double distance = position - origin[axis];
#if SELVAGE_ON_GPU
    // Markstein's correction gives the quotient's bits, without a branch that loads cannot pass.
    const double guess = distance * inverse_spacing[axis];
    return std::fma(std::fma(-guess, spacing[axis], distance), inverse_spacing[axis], guess);
#else
    return distance / spacing[axis];
#endif
  }

  SELVAGE_FUNCTION Width width_of(const Optional<ParticleIn<Vec3>>& resolution, Particle p,
                                  int axis) const {
    if (!resolution) return widest[axis];
    const double inverse = (*resolution).component(p, axis);
    return {0.5 / inverse, inverse};
  }

  template <class T, int N = components_of<T>>
  SELVAGE_FUNCTION Sampled<N> sample(Int3 cell, Particle p, Vec3 position,
                                     const Optional<ParticleIn<Vec3>>& resolution, const In<T>& a,
                                     const In<T>& b) const {
    return sample(
        cell, {in_cells(position[0], 0), in_cells(position[1], 1), in_cells(position[2], 2)},
        {width_of(resolution, p, 0), width_of(resolution, p, 1), width_of(resolution, p, 2)}, a, b);
  }

  /// For a position in cells. A core takes a whole row at once, and a GPU only the three nodes that
  /// count. Both add in one order.
  template <class T, int N = components_of<T>>
  SELVAGE_FUNCTION Sampled<N> sample(Int3 cell, const Vec3& places, const Width (&widths)[3],
                                     const In<T>& a, const In<T>& b) const {
    const Span ys = span_of(1, cell[1], places[1], widths[1]);
    const Span zs = span_of(2, cell[2], places[2], widths[2]);
    const double place = places[0];
    const Width width = widths[0];
    Sampled<N> totals{};
#if SELVAGE_GPU_COMPILER
    SELVAGE_KEEP_LOOP
    for (int turn = 0; turn < 3; ++turn) {
      const int i = cell[0] + (turn < 2 ? turn : place - cell[0] < 0.5 ? -1 : 2);
      Factor x = gimp_factor(place - i, width);
      x.slope *= inverse_spacing[0];
      PlaneSums<N, double>(i, ys, zs, a, b).weigh(x, totals, [](double& total, double term) {
        total += term;
      });
    }
#else
    FactorOf<Row> x = gimp_factor(place - nodes_around(cell[0]), width);
    x.slope = x.slope * inverse_spacing[0];
    PlaneSums<N, Row>(cell[0] - 1, ys, zs, a, b).weigh(x, totals, [](double& total, Row terms) {
      total += terms.total();
    });
#endif
    return totals;
  }

  SELVAGE_FUNCTION Span span_of(int axis, int cell, double place, Width width) const {
    Span span{cell - (place - cell < 0.5 ? 1 : 0), {}};
    const FactorOf<Row> all = gimp_factor(place - nodes_around(span.first + 1), width);
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n)
      span.factors[n] = {all.value[n], all.slope[n] * inverse_spacing[axis]};
    return span;
  }
};

}  // namespace selvage::detail::mpm
