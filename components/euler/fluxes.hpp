// The flux through a face. Between mirror images, no mass or energy passes at all.
//
// The few branches are there for a GPU to skip. On a core GCC turns them into selections, with the
// same bits in a vector loop and in its remainder.
#pragma once

#include "gas.hpp"

namespace selvage::components::gas {

/// The greater of two speeds of sound, with one root.
KOKKOS_FORCEINLINE_FUNCTION double greater_sound(const Gas& gas, const Primitive& a,
                                                 const Primitive& b) {
  return math::square_root(gas.gamma * larger(a[4] * b[0], b[4] * a[0]) *
                           math::reciprocal(a[0] * b[0]));
}

/// The HLLC flux along `axis`, with outer waves that run at `sound`.
KOKKOS_FORCEINLINE_FUNCTION Conserved hllc(const Gas& gas, const Primitive& low,
                                           const Primitive& high, double sound, int axis) {
  const double low_speed = pick(axis, low[1], low[2], low[3]);
  const double high_speed = pick(axis, high[1], high[2], high[3]);
  // The speed of the outer waves through their gas, and the mass that each sweeps up.
  const double outer = larger(low_speed - high_speed, 0) + sound;
  const double low_mass = -low[0] * outer;
  const double high_mass = high[0] * outer;
  const double contact = ((high[4] - low[4]) + (low_mass * low_speed - high_mass * high_speed)) *
                         math::reciprocal(low_mass - high_mass);

  const bool is_from_low = contact >= 0;
  const Primitive w = either(is_from_low, low, high);
  const double own_speed = pick(axis, w[1], w[2], w[3]);
  const double wave = is_from_low ? -outer : outer;
  // Where that wave is swept past the face, the jump across it does not count.
  const bool is_supersonic = (own_speed + wave) * wave <= 0;
  double speed = is_supersonic ? own_speed : contact;
  double pressure = w[4] + w[0] * wave * (speed - own_speed);

  // Gases that part faster than they can expand would pull on each other, which heats them. They
  // open a gap instead. The slight pull that remains keeps it from emptying without end.
  const double least = -0.5 * gas.energy_per_pressure * smaller(low[4], high[4]);
  if (pressure < least) {
    pressure = least;
    const double edge = own_speed + (least - w[4]) * math::reciprocal(w[0] * wave);
    speed = edge * wave < 0 ? edge : 0;
  }
  const double share = speed * math::reciprocal(wave - (speed - own_speed));
  const double mass = w[0] * wave * share;
  const double work = pressure * speed;
  const double push = mass * speed + pressure;
  return {mass, axis == 0 ? push : mass * w[1], axis == 1 ? push : mass * w[2],
          axis == 2 ? push : mass * w[3],
          (gas.conserved(w)[4] * wave + (work - w[4] * own_speed)) * share + work};
}

/// A state's part in the Lax-Friedrichs splitting of the flux F, where a is its fastest wave:
/// (F + a U) / 2 through the high face, and (F - a U) / 2 through the low one. That is the sum of
/// these two.
KOKKOS_FORCEINLINE_FUNCTION Conserved carried(const Gas& gas, const Primitive& w, double sound,
                                              int axis, bool high) {
  const double speed = pick(axis, w[1], w[2], w[3]);
  const double rate = high ? larger(speed, 0) + 0.5 * sound : smaller(speed, 0) - 0.5 * sound;
  const Conserved u = gas.conserved(w);
  return {rate * u[0], rate * u[1], rate * u[2], rate * u[3], rate * u[4]};
}
KOKKOS_FORCEINLINE_FUNCTION Conserved pushed(const Primitive& w, int axis) {
  const double half = 0.5 * w[4];
  return {-0.0, axis == 0 ? half : -0.0, axis == 1 ? half : -0.0, axis == 2 ? half : -0.0,
          half * pick(axis, w[1], w[2], w[3])};
}

KOKKOS_FORCEINLINE_FUNCTION Conserved lax_friedrichs(const Gas& gas, const Primitive& low,
                                                     double low_sound, const Primitive& high,
                                                     double high_sound, int axis) {
  return (carried(gas, low, low_sound, axis, true) + pushed(low, axis)) +
         (carried(gas, high, high_sound, axis, false) + pushed(high, axis));
}

/// Above 0 if a cell of the state `w` can afford this flux through one face.
///
/// At a Courant number s, the cell's next state is a sum with positive weights of one term for each
/// face: `carried - s (flux - pushed)` at a high face, and minus that at a low one. So it is
/// positive if all those are.
KOKKOS_FORCEINLINE_FUNCTION double positivity_after(const Gas& gas, const Conserved& flux,
                                                    const Primitive& w, const Vec3& reach, int axis,
                                                    bool high) {
  const double sound = gas.sound(w);
  const double number = courant(w, sound, reach);
  const Conserved carry = carried(gas, w, sound, axis, high);
  const Conserved push = pushed(w, axis);
  Conserved term{};
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) {
    const double rest = carry[n] - number * (flux[n] - push[n]);
    term[n] = high ? rest : -rest;
  }
  return positivity(term);
}

/// Unless the cells of these two mean states can both afford the flux, it becomes the first-order
/// Lax-Friedrichs flux, which they can at any Courant number up to 1.
KOKKOS_FORCEINLINE_FUNCTION void keep_positive(const Gas& gas, Conserved& flux,
                                               const Primitive& low, const Primitive& high,
                                               const Vec3& reach, int axis) {
  const double least = smaller(positivity_after(gas, flux, low, reach, axis, true),
                               positivity_after(gas, flux, high, reach, axis, false));
  if (least > 0) return;
  Conserved first_order = lax_friedrichs(gas, low, gas.sound(low), high, gas.sound(high), axis);
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) flux[n] = first_order[n];
}

/// HLLC does not damp a wave that stands along a shock's front, which then grows into a carbuncle.
/// So the faces that cross a shock take the Lax-Friedrichs flux, the more the stronger it is.
/// `compression` is the speed at which the gas closes in along the face.
KOKKOS_FORCEINLINE_FUNCTION void damp_in_shocks(const Gas& gas, Conserved& flux,
                                                const Primitive& low, const Primitive& high,
                                                double sound, double compression, int axis) {
  const double excess = 4 * compression - sound;
  if (excess <= 0) return;
  const double weight = smaller(excess * math::reciprocal(sound), 1);
  Conserved damped = lax_friedrichs(gas, low, sound, high, sound, axis);
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) flux[n] += weight * (damped[n] - flux[n]);
}

}  // namespace selvage::components::gas
