// The kernels of one Runge-Kutta stage.
#pragma once

#include "flow/staggered.hpp"
#include "settings.hpp"

namespace selvage::components::flow {

/// The acceleration along A, without the pressure's. Products of means conserve kinetic energy.
template <int A>
struct Accelerate {
  Vec3 inverse_spacing;
  double viscosity;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Read eddy, Write rate) const {
    const Staggered velocity{{u, v, w}, inverse_spacing};
    rate[p] =
        inflow<0>(velocity, eddy, p) + inflow<1>(velocity, eddy, p) + inflow<2>(velocity, eddy, p);
  }

  template <int B>
  KOKKOS_FUNCTION double inflow(const Staggered& velocity, const Read& eddy, Int3 face) const {
    const Int3 low = A == B ? face - unit(A) : face;
    return (flux<B>(velocity, eddy, low) - flux<B>(velocity, eddy, low + unit(B))) *
           inverse_spacing[B];
  }

  /// Along A itself it is that at the centre of cell q, and otherwise that on edge q.
  template <int B>
  KOKKOS_FUNCTION double flux(const Staggered& velocity, const Read& eddy, Int3 q) const {
    if constexpr (A == B) {
      return square(velocity.centred<A>(q)) - 2 * (viscosity + eddy[q]) * velocity.stretch<A>(q);
    } else {
      const double eddy_on_edge = 0.25 * ((eddy[q] + eddy[q - unit(A) - unit(B)]) +
                                          (eddy[q - unit(A)] + eddy[q - unit(B)]));
      return velocity.on_edge<A, B>(q) * velocity.on_edge<B, A>(q) -
             (viscosity + eddy_on_edge) * velocity.shear<A, B>(q);
    }
  }
};

struct SetToZero {
  KOKKOS_FUNCTION void operator()(Point p, Write field) const { field[p] = 0; }
};

struct AddWeight {
  Gravity gravity;
  int axis;

  KOKKOS_FUNCTION void operator()(Point p, Read scalar, InOut<double> rate) const {
    rate[p] += gravity.along(axis, 0.5 * (scalar[p] + scalar[p - unit(axis)]));
  }
};

/// The pressure must cancel the acceleration's divergence, and what earlier solves have left.
struct PressureSource {
  Vec3 inverse_spacing;
  Blend blend;

  KOKKOS_FUNCTION void operator()(Point p, Read rate_u, Read rate_v, Read rate_w, Read at_start,
                                  Read at_stage, double stable_step, Write source) const {
    // To remove that rest within the sliver of a step that lands on a time would take a pressure
    // that swamps the true one.
    const double removal_time = std::fmax(p.dt(), 1e-3 * stable_step);
    const double rest = blend(at_start[p], at_stage[p]) / (blend.share * removal_time);
    source[p] = -(Staggered{{rate_u, rate_v, rate_w}, inverse_spacing}.divergence(p) + rest);
  }
};

/// Where the velocity is given, the pressure's gradient is zero, and the rate alone leads to it.
struct Project {
  Blend blend;

  KOKKOS_FUNCTION void operator()(Point p, Read at_start, Read at_stage, Read rate, Read force,
                                  Write next) const {
    next[p] = blend(at_start[p], at_stage[p] + p.dt() * (rate[p] + force[p]));
  }
};

struct KeepPressure {
  double weight;

  KOKKOS_FUNCTION void operator()(Point p, Read solved, Write kept) const {
    kept[p] = weight * solved[p];
  }
};

struct AddPressure {
  double weight;

  KOKKOS_FUNCTION void operator()(Point p, Read solved, InOut<double> kept) const {
    kept[p] += weight * solved[p];
  }
};

struct TransportScalar {
  Vec3 inverse_spacing;
  Blend blend;
  double diffusivity;
  double inverse_schmidt;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Read eddy, Read at_start,
                                  Read scalar, Write next) const {
    const double rate = inflow<0>(u, eddy, scalar, p) + inflow<1>(v, eddy, scalar, p) +
                        inflow<2>(w, eddy, scalar, p);
    next[p] = blend(at_start[p], scalar[p] + p.dt() * rate);
  }

  template <int A>
  KOKKOS_FUNCTION double inflow(const Read& speed, const Read& eddy, const Read& scalar,
                                Int3 cell) const {
    return (flux<A>(speed, eddy, scalar, cell) - flux<A>(speed, eddy, scalar, cell + unit(A))) *
           inverse_spacing[A];
  }

  template <int A>
  KOKKOS_FUNCTION double flux(const Read& speed, const Read& eddy, const Read& scalar,
                              Int3 face) const {
    const Int3 below = face - unit(A);
    const double mixing = diffusivity + 0.5 * (eddy[face] + eddy[below]) * inverse_schmidt;
    return speed[face] * 0.5 * (scalar[face] + scalar[below]) -
           mixing * (scalar[face] - scalar[below]) * inverse_spacing[A];
  }
};

/// Smagorinsky's closure.
struct EddyViscosity {
  Vec3 inverse_spacing;
  double mixing_length;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Write eddy,
                                  Write divergence) const {
    const Staggered velocity{{u, v, w}, inverse_spacing};
    eddy[p] = square(mixing_length) * velocity.strain_rate(p);
    divergence[p] = velocity.divergence(p);
  }
};

}  // namespace selvage::components::flow
