// Artificial viscosity, and the energy equation of an ideal gas with the adiabatic index 5/3.
#pragma once

#include "kinematics.hpp"

namespace selvage::components::sedov {

/// The viscosity is the sound speed times the linear term, plus the quadratic one.
struct Viscosity {
  double linear = 0;
  double quadratic = 0;

  /// Adds one axis. The limiter turns it off as far as the neighbours are strained alike.
  KOKKOS_FORCEINLINE_FUNCTION void add(double jump, double below, double rate, double above,
                                       double density) {
    const double inverse = 1 / (rate + tiny);
    const double low = below * inverse;
    const double high = above * inverse;
    const double limiter =
        smaller(larger(smaller(0.5 * (low + high), 2 * smaller(low, high)), 0), 1);
    linear -= 0.5 * density * jump * (1 - limiter);
    quadratic += 2.0 / 3 * density * jump * jump * (1 - limiter * limiter);
  }
};

struct State {
  double energy;  ///< Per initial volume.
  double pressure;
  double viscosity;
  double sound_speed;
  double volume;  ///< Over the initial volume.

  KOKKOS_FORCEINLINE_FUNCTION double stress() const { return pressure + viscosity; }
};

KOKKOS_FORCEINLINE_FUNCTION State state_at(double energy, double volume, const Viscosity& terms) {
  const double pressure = larger(cut(2.0 / 3 * energy * (1 / volume)), 0);
  const double sound_speed =
      std::sqrt(larger(2.0 / 3 * (energy + volume * pressure), 1.111111e-37));
  return {energy, pressure, sound_speed * terms.linear + terms.quadratic, sound_speed, volume};
}

/// Integrates de = -(p + q) dv up to `volume`: to halfway, to the end, and then by Simpson's rule.
KOKKOS_FORCEINLINE_FUNCTION State compressed(const State& start, double volume, Viscosity terms) {
  const double change = volume - start.volume;
  terms.linear = change > 0 ? 0 : terms.linear;
  terms.quadratic = change > 0 ? 0 : terms.quadratic;

  double energy = start.energy - 0.5 * change * start.stress();
  const double halfway = state_at(energy, volume - 0.5 * change, terms).stress();
  energy = cut(energy + 0.5 * change * (3 * start.stress() - 4 * halfway));
  const double predicted = state_at(energy, volume, terms).stress();
  energy = cut(energy - change * (7 * start.stress() - 8 * halfway + predicted) * (1.0 / 6));

  State end = state_at(energy, volume, terms);
  end.viscosity = cut(end.viscosity);
  end.volume = std::abs(volume - 1) < 1e-10 ? 1 : volume;
  return end;
}

}  // namespace selvage::components::sedov
