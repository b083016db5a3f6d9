// The steady balance of radiation and conduction at the surface of a wall.
#pragma once

#include "arches/radiation/medium.hpp"

namespace selvage::components::fire::wall {

constexpr double black_flux(double temperature) {
  return stefan_boltzmann_of_arches * (temperature * temperature) * (temperature * temperature);
}
SELVAGE_FUNCTION double black_temperature(double flux) {
  return std::sqrt(std::sqrt(math::max(flux, 0) / stefan_boltzmann_of_arches));
}

struct Surface {
  double incident;
  double emissivity;
  double other = 0;  ///< What it gains besides radiation, in W/m^2.

  constexpr double gain(double temperature) const {
    return emissivity * (incident - black_flux(temperature)) + other;
  }
  /// That of a black wall which sends out what this one emits and reflects.
  SELVAGE_FUNCTION double radiating_temperature(double temperature) const {
    return black_temperature(incident - emissivity * (incident - black_flux(temperature)));
  }

  /// The temperature at which it conducts its gain through a `resistance` to a `sink`. It is never
  /// below the sink's.
  SELVAGE_FUNCTION double temperature(double sink, double resistance) const {
    if (!(gain(sink) > 0)) return sink;
    // Both bounds lie above the root of a convex function, so Newton's steps only fall.
    double t = sink + resistance * gain(sink);
    if (emissivity > 0) t = math::min(t, black_temperature(incident + other / emissivity));
    for (int n = 0; n < 50; ++n) {
      const double fall =
          (t - sink - resistance * gain(t)) / (1 + 4 * resistance * emissivity * black_flux(t) / t);
      t -= fall;
      if (!(fall > 1e-12 * t)) break;
    }
    return t;
  }
};

}  // namespace selvage::components::fire::wall
