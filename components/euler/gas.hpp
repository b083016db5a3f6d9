// An ideal gas, and the flux between two of its states. All of it is free of branches, and gives
// the same bits in a vector loop and in its remainder.
#pragma once

#include <selvage/math.hpp>

#include <Kokkos_Macros.hpp>

#include <cmath>

#include "settings.hpp"

namespace selvage::components::gas {

/// The density, velocity and pressure.
using Primitive = Vec<double, 5>;

/// These two keep a NaN in `a`.
KOKKOS_FORCEINLINE_FUNCTION double smaller(double a, double b) { return b < a ? b : a; }
KOKKOS_FORCEINLINE_FUNCTION double larger(double a, double b) { return b > a ? b : a; }

/// An index that is known only at run time would take the array out of its registers.
KOKKOS_FORCEINLINE_FUNCTION double pick(int axis, double x, double y, double z) {
  const double across = axis == 1 ? y : z;
  return axis == 0 ? x : across;
}

struct Gas {
  double gamma;
  double energy_per_pressure;  ///< 1 / (gamma - 1)
  double density_floor;
  double pressure_floor;

  /// The floors act only here, so they create no mass or energy.
  KOKKOS_FORCEINLINE_FUNCTION Primitive primitive(const Conserved& u) const {
    const double density = larger(u[0], density_floor);
    const double volume = math::reciprocal(density);
    const double x = u[1] * volume;
    const double y = u[2] * volume;
    const double z = u[3] * volume;
    const double internal = u[4] - 0.5 * (u[1] * x + u[2] * y + u[3] * z);
    return {density, x, y, z, larger((gamma - 1) * internal, pressure_floor)};
  }

  /// The HLLC flux along `axis`. The outer waves run at the greater of the two speeds of sound,
  /// which takes one root. Between mirror images, no mass or energy passes at all.
  KOKKOS_FORCEINLINE_FUNCTION Conserved flux(const Primitive& low, const Primitive& high,
                                             int axis) const {
    const double low_speed = pick(axis, low[1], low[2], low[3]);
    const double high_speed = pick(axis, high[1], high[2], high[3]);
    const double sound = math::square_root(gamma * larger(low[4] * high[0], high[4] * low[0]) *
                                           math::reciprocal(low[0] * high[0]));
    // The speed of each outer wave through its gas, and the mass that it sweeps up.
    const double low_wave = smaller(high_speed - low_speed, 0) - sound;
    const double high_wave = larger(low_speed - high_speed, 0) + sound;
    const double low_mass = low[0] * low_wave;
    const double high_mass = high[0] * high_wave;
    const double contact = ((high[4] - low[4]) + (low_mass * low_speed - high_mass * high_speed)) *
                           math::reciprocal(low_mass - high_mass);

    const bool is_from_low = contact >= 0;
    Primitive w{};
    SELVAGE_UNROLL
    for (int n = 0; n < 5; ++n) {
      const double below = low[n];
      const double above = high[n];
      w[n] = is_from_low ? below : above;
    }
    const double own_speed = pick(axis, w[1], w[2], w[3]);
    const double wave = is_from_low ? low_wave : high_wave;
    // Where that wave is swept past the face, the jump across it does not count.
    const bool is_supersonic = (own_speed + wave) * wave <= 0;
    const double speed = is_supersonic ? own_speed : contact;
    const double kick = speed - own_speed;
    const double pressure = w[4] + w[0] * wave * kick;
    const double share = speed * math::reciprocal(wave - kick);
    const double mass = w[0] * wave * share;
    const double energy =
        w[4] * energy_per_pressure + 0.5 * w[0] * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3]);
    const double work = pressure * speed;
    const double push = mass * speed + pressure;
    return {mass, axis == 0 ? push : mass * w[1], axis == 1 ? push : mass * w[2],
            axis == 2 ? push : mass * w[3],
            (energy * wave + (work - w[4] * own_speed)) * share + work};
  }
};

}  // namespace selvage::components::gas
