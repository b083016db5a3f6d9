// What the solvers on a staggered grid share: its differences and means, and the stages in time.
#pragma once

#include <selvage/selvage.hpp>

#include <cmath>

namespace selvage::components::flow {

using Read = In<double>;
using Write = Out<double>;

KOKKOS_INLINE_FUNCTION double square(double x) { return x * x; }

/// A stage of Shu and Osher's scheme takes an Euler step from the stage before, and blends this
/// share of it with the state at the start of the step.
struct Blend {
  double share;
  KOKKOS_FUNCTION double operator()(double start, double stepped) const {
    return start + share * (stepped - start);
  }
};

struct RungeKuttaStage {
  Blend blend;
  double from;    ///< The fraction of the step at which its rates are taken,
  double to;      ///< and that at which its result holds.
  double weight;  ///< Of its rates in the whole step.
};

/// The strong-stability-preserving scheme of order 1, 2 or 3.
inline std::vector<RungeKuttaStage> runge_kutta(int order) {
  if (order == 1) return {{{1}, 0, 1, 1}};
  if (order == 2) return {{{1}, 0, 1, 0.5}, {{0.5}, 1, 1, 0.5}};
  return {{{1}, 0, 1, 1.0 / 6}, {{1.0 / 4}, 1, 0.5, 1.0 / 6}, {{2.0 / 3}, 0.5, 1, 2.0 / 3}};
}

/// From a cell, its two faces across an axis; from such a face, its two cells.
constexpr Halo across(int axis) { return halo::faces(unit(axis)); }

struct ThreeFields {
  Read x;
  Read y;
  Read z;

  template <int A>
  KOKKOS_FUNCTION double at(Int3 face) const {
    if constexpr (A == 0) {
      return x[face];
    } else if constexpr (A == 1) {
      return y[face];
    } else {
      return z[face];
    }
  }
};

/// A cell holds the components on its three low faces, so that one kernel can write them all.
struct LowFaces {
  In<Vec3> field;

  template <int A>
  KOKKOS_FUNCTION double at(Int3 face) const {
    return field.component(face, A);
  }
};

/// A vector with each component on the faces across its axis. "Edge q" of the axes A and B is the
/// one on the low side of cell q along both.
template <class Storage>
struct StaggeredIn {
  Storage storage;
  Vec3 inverse_spacing;

  template <int A>
  KOKKOS_FUNCTION double at(Int3 face) const {
    return storage.template at<A>(face);
  }
  template <int A>
  KOKKOS_FUNCTION double centred(Int3 cell) const {
    return 0.5 * (at<A>(cell) + at<A>(cell + unit(A)));
  }
  /// Component A on an edge of A and B.
  template <int A, int B>
  KOKKOS_FUNCTION double on_edge(Int3 edge) const {
    return 0.5 * (at<A>(edge) + at<A>(edge - unit(B)));
  }
  /// The strain rate S_AA.
  template <int A>
  KOKKOS_FUNCTION double stretch(Int3 cell) const {
    return (at<A>(cell + unit(A)) - at<A>(cell)) * inverse_spacing[A];
  }
  /// Twice the strain rate S_AB.
  template <int A, int B>
  KOKKOS_FUNCTION double shear(Int3 edge) const {
    return (at<A>(edge) - at<A>(edge - unit(B))) * inverse_spacing[B] +
           (at<B>(edge) - at<B>(edge - unit(A))) * inverse_spacing[A];
  }
  template <int A, int B>
  KOKKOS_FUNCTION double mean_squared_shear(Int3 cell) const {
    return 0.25 *
           (square(shear<A, B>(cell)) + square(shear<A, B>(cell + unit(A))) +
            square(shear<A, B>(cell + unit(B))) + square(shear<A, B>(cell + unit(A) + unit(B))));
  }
  KOKKOS_FUNCTION double divergence(Int3 cell) const {
    return stretch<0>(cell) + stretch<1>(cell) + stretch<2>(cell);
  }
  /// The root of 2 S_ij S_ij.
  KOKKOS_FUNCTION double strain_rate(Int3 cell) const {
    const double stretches =
        square(stretch<0>(cell)) + square(stretch<1>(cell)) + square(stretch<2>(cell));
    return std::sqrt(2 * stretches + mean_squared_shear<0, 1>(cell) +
                     mean_squared_shear<0, 2>(cell) + mean_squared_shear<1, 2>(cell));
  }
};

using Staggered = StaggeredIn<ThreeFields>;

}  // namespace selvage::components::flow
