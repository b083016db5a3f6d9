// The forces of a cell on its corners.
#pragma once

#include <selvage/math.hpp>

#include "geometry.hpp"

namespace selvage::components::sedov {

struct Gas {
  double stress;  ///< Pressure and viscosity.
  double sound_speed;
  double volume;  ///< Over the initial volume.
};

/// Each face pushes its four corners alike. The tapers of a closed surface cancel.
KOKKOS_FORCEINLINE_FUNCTION Modes stress_force(const Modes& x, double stress) {
  Modes force{};
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis)
    force.slope[axis] = (cofactor(x, axis) + warp(x, axis)) * (stress * (1.0 / 64));

  return force;
}

/// Flanagan and Belytschko's damping: it resists each hourglass mode of the velocity `u`, less
/// what a linear flow would have of that mode on this cell.
KOKKOS_FORCEINLINE_FUNCTION void damp_hourglass(const Modes& x, const Modes& u, double volume,
                                                double damping, Modes& force) {
  const double scale = 1 / (64 * volume);
  Modes gradient{};  // of the volume's logarithm, by the corners' positions
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    gradient.slope[axis] = cofactor(x, axis) * scale + warp(x, axis) * (scale * (1.0 / 3));
    gradient.hourglass[axis] = (cross(x.hourglass[third(axis)], x.slope[second(axis)]) +
                                cross(x.slope[third(axis)], x.hourglass[second(axis)])) *
                               (scale * (1.0 / 3));
  }
  SELVAGE_UNROLL
  for (int mode = 0; mode < 4; ++mode) {
    Vec3 by_slope{};
    Vec3 by_hourglass{};
    Vec3 drag = u.hourglass[mode];
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n) {
      by_slope[n] = dot(gradient.slope[n], x.hourglass[mode]);
      by_hourglass[n] = dot(gradient.hourglass[n], x.hourglass[mode]);
      drag -= by_slope[n] * u.slope[n] + by_hourglass[n] * u.hourglass[n];
    }
    drag *= damping;
    force.hourglass[mode] -= drag;
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n) {
      force.slope[n] += by_slope[n] * drag;
      force.hourglass[n] += by_hourglass[n] * drag;
    }
  }
}

/// The initial density is 1, so `mass` is also the cell's initial volume.
KOKKOS_FORCEINLINE_FUNCTION Modes cell_force(const Modes& x, const Modes& u, const Gas& gas,
                                             double mass) {
  const double volume = mass * gas.volume;
  Modes force = stress_force(x, gas.stress);
  damp_hourglass(x, u, volume, 0.03 * mass * gas.sound_speed * math::inverse_cube_root(volume),
                 force);
  return force;
}

}  // namespace selvage::components::sedov
