// The kernels for the faces that lie on the boundary.
#pragma once

#include "sides.hpp"
#include "stages.hpp"

namespace selvage::components::flow {

/// The acceleration that takes a stage to the given velocity at its own time.
struct FollowVelocity {
  Formula speed;
  Blend blend;
  double from_fraction;
  double to_fraction;

  KOKKOS_FUNCTION void operator()(Point p, Read at_start, Read at_stage, double stable_step,
                                  Write rate) const {
    const auto after = [&](double elapsed) { return speed(p.position(), p.time() + elapsed); };
    // Over the sliver of a step that lands on a time, a difference would be all rounding.
    const double span =
        std::fmax(p.dt(), std::fmin(1e-3 * stable_step, 1e-8 * std::fabs(p.time())));
    double from = at_stage[p];
    if (span > p.dt()) from += after(from_fraction * span) - after(from_fraction * p.dt());
    rate[p] = (after(to_fraction * span) - blend(at_start[p], from)) / (blend.share * span);
  }
};

/// The control volume of a face on the boundary, which reaches to the centre of the cell inside.
template <int A>
struct HalfCell {
  Accelerate<A> fluxes;
  int outward;

  KOKKOS_FUNCTION Int3 cell_of(Int3 face) const { return outward > 0 ? face - unit(A) : face; }
  /// Of a flux through the boundary.
  KOKKOS_FUNCTION double loss(double flux) const {
    return 2 * outward * fluxes.inverse_spacing[A] * flux;
  }
  /// By the fluxes through all its other sides, without the pressure's.
  KOKKOS_FUNCTION double gain(const Staggered& velocity, const Read& eddy, Int3 face) const {
    return loss(fluxes.template flux<A>(velocity, eddy, cell_of(face))) +
           fluxes.template inflow<(A + 1) % 3>(velocity, eddy, face) +
           fluxes.template inflow<(A + 2) % 3>(velocity, eddy, face);
  }
};

/// Momentum leaves with the fluid, and the only normal stress is the pressure.
template <int A>
struct AccelerateOutflow {
  HalfCell<A> half;
  bool has_pressure;
  Formula pressure;
  double fraction;
  Vec3 hydrostatic_gradient;

  KOKKOS_FUNCTION void operator()(Point p, Read u, Read v, Read w, Read eddy, Write rate) const {
    const Staggered velocity{{u, v, w}, half.fluxes.inverse_spacing};
    const Int3 cell = half.cell_of(p);
    const double on_face = velocity.at<A>(p);
    const bool enters = half.outward * on_face < 0;
    double outside = dot(hydrostatic_gradient, p.position());
    if (has_pressure) {
      outside = pressure(p.position(), p.time() + fraction * p.dt());
    } else if (enters) {  // It comes from rest, and so brings no energy that could feed on itself.
      outside -= 0.5 * (square(on_face) + square(velocity.centred<(A + 1) % 3>(cell)) +
                        square(velocity.centred<(A + 2) % 3>(cell)));
    }
    // Fluid that enters has no gradient: its own flux would be a downwind difference.
    const double speed = enters ? velocity.centred<A>(cell) : on_face;
    rate[p] = half.gain(velocity, eddy, p) - half.loss(square(speed) + outside);
  }
};

/// At the end of the step.
struct GivenInflow {
  Formula velocity;
  Face face;

  KOKKOS_FUNCTION void operator()(Point p, double& net, double& gross) const {
    const auto given = [&](int axis) { return velocity(p.position(), p.time() + p.dt(), axis); };
    const double area = area_across(axis_of(face), p.spacing());
    net = -sign_of(face) * area * given(axis_of(face));
    gross = area * (std::fabs(given(0)) + std::fabs(given(1)) + std::fabs(given(2)));
  }
};

}  // namespace selvage::components::flow
