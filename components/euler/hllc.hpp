// The flux between two states. Between mirror images, no mass or energy passes at all.
#pragma once

#include "gas.hpp"

namespace selvage::components::gas {

/// The HLLC flux along `axis`. The outer waves run at the greater of the two speeds of sound.
KOKKOS_FORCEINLINE_FUNCTION Conserved hllc(const Gas& gas, const Primitive& low,
                                           const Primitive& high, int axis) {
  const double sound = gas.greater_sound(low, high);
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
  const double joint_speed = is_supersonic ? own_speed : contact;
  const double joint_pressure = w[4] + w[0] * wave * (joint_speed - own_speed);

  // Gases that part faster than they can expand would pull on each other, which heats them. They
  // open a gap instead. The slight pull that remains keeps it from emptying without end.
  const double least = -0.5 * gas.energy_per_pressure * smaller(low[4], high[4]);
  const double edge = own_speed + (least - w[4]) * math::reciprocal(w[0] * wave);
  const double parting_speed = edge * wave < 0 ? edge : 0;
  const double speed = joint_pressure < least ? parting_speed : joint_speed;
  const double pressure = larger(joint_pressure, least);

  const double share = speed * math::reciprocal(wave - (speed - own_speed));
  const double mass = w[0] * wave * share;
  const double work = pressure * speed;
  const double push = mass * speed + pressure;
  return {mass, axis == 0 ? push : mass * w[1], axis == 1 ? push : mass * w[2],
          axis == 2 ? push : mass * w[3],
          (gas.conserved(w)[4] * wave + (work - w[4] * own_speed)) * share + work};
}

}  // namespace selvage::components::gas
