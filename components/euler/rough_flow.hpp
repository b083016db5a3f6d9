// Beside a rough cell, the flux of the Lax-Friedrichs splitting may replace that of HLLC.
#pragma once

#include "gas.hpp"

namespace selvage::components::gas {

/// These two add up to component `n` of a state's part in the splitting of the flux F, where a is
/// its fastest wave: (F + a U) / 2 through the high face, and (F - a U) / 2 through the low one.
KOKKOS_FORCEINLINE_FUNCTION double carried(const Gas& gas, const Primitive& w, double sound, int n,
                                           int axis, bool high) {
  const double speed = pick(axis, w[1], w[2], w[3]);
  const double rate = high ? larger(speed, 0) + 0.5 * sound : smaller(speed, 0) - 0.5 * sound;
  return rate * gas.conserved(w)[n];
}
KOKKOS_FORCEINLINE_FUNCTION double pushed(const Primitive& w, int n, int axis) {
  const double half = 0.5 * w[4];
  if (n == 4) return half * pick(axis, w[1], w[2], w[3]);
  return n == 1 + axis ? half : -0.0;  // Adding that costs nothing.
}

KOKKOS_FORCEINLINE_FUNCTION double lax_friedrichs(const Gas& gas, const Primitive& low,
                                                  double low_sound, const Primitive& high,
                                                  double high_sound, int n, int axis) {
  return (carried(gas, low, low_sound, n, axis, true) + pushed(low, n, axis)) +
         (carried(gas, high, high_sound, n, axis, false) + pushed(high, n, axis));
}

/// HLLC does not damp a wave that stands along a shock's front, which then grows into a carbuncle.
/// So a face that crosses a shock takes a share of the split flux between its two states, the more
/// the stronger the shock. `compression` is the speed at which the gas closes in along the face.
KOKKOS_FORCEINLINE_FUNCTION void damp_in_shocks(const Gas& gas, Conserved& flux,
                                                const Primitive& low, const Primitive& high,
                                                double compression, int axis) {
  const double sound = gas.greater_sound(low, high);
  const double share = smaller(larger(3 * compression * math::reciprocal(sound) - 1.5, 0), 1);
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) {
    flux[n] += share * (lax_friedrichs(gas, low, sound, high, sound, n, axis) - flux[n]);
  }
}

/// Above 0 if a cell of the mean state `w` can afford this flux through one face.
///
/// At a Courant number s, the cell's next state is a sum with positive weights of one term for each
/// face: `carried - s (flux - pushed)` at a high face, and minus that at a low one. So it is
/// positive if all those are.
KOKKOS_FORCEINLINE_FUNCTION double positivity_after(const Gas& gas, const Conserved& flux,
                                                    const Primitive& w, const Vec3& reach, int axis,
                                                    bool high) {
  const double sound = gas.sound(w);
  const double number = courant(w, sound, reach);
  Conserved term{};
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) {
    const double rest =
        carried(gas, w, sound, n, axis, high) - number * (flux[n] - pushed(w, n, axis));
    term[n] = high ? rest : -rest;
  }
  return positivity(term);
}

/// Unless the cells of these two mean states can both afford the flux, it becomes the split flux
/// between those. That is of first order, but affordable at any Courant number up to 1.
KOKKOS_FORCEINLINE_FUNCTION void keep_positive(const Gas& gas, Conserved& flux,
                                               const Primitive& low, const Primitive& high,
                                               const Vec3& reach, int axis) {
  const bool is_affordable = smaller(positivity_after(gas, flux, low, reach, axis, true),
                                     positivity_after(gas, flux, high, reach, axis, false)) > 0;
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) {
    const double given = flux[n];
    const double fallback =
        lax_friedrichs(gas, low, gas.sound(low), high, gas.sound(high), n, axis);
    flux[n] = is_affordable ? given : fallback;
  }
}

}  // namespace selvage::components::gas
