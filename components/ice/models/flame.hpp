// The steady flame of Ward, Son and Brewster (Combust. Flame 114 (1998), 556-568).
#pragma once

#include "ice/models/surface.hpp"

namespace selvage::components::fluids {

/// What is left of a cell's solid when it has burnt out.
inline constexpr double unburnt_trace = 1e-12;

struct Flame {
  struct Burning {
    double temperature;  ///< Of the surface.
    double flux;         ///< Of mass.
  };

  explicit Flame(const Input& block)
      : specific_heat(positive(block, "SpecificHeatBoth")),
        conductivity(positive(block, "HeatConductCondPh")),
        solid_heat(positive(block, "CondPhaseHeat")),
        gas_heat(positive(block, "GasPhaseHeat")),
        activation(positive(block, "ActEnergyCondPh") / positive(block, "IdealGasConst")),
        pyrolysis(positive(block, "PreExpCondPh") * conductivity / activation),
        gas_rate(
            4 * positive(block, "HeatConductGasPh") * positive(block, "PreExpGasPh") /
            specific_heat *
            std::pow(positive(block, "MoleWeightGasPh") / positive(block, "IdealGasConst"), 2)) {}

  double heat() const { return solid_heat + gas_heat; }

  /// The flux rises with the surface's temperature, and the heat that the gas returns falls with
  /// the flux.
  SELVAGE_FUNCTION Burning steady(double interior_temperature, double pressure,
                                  double specific_volume) const {
    const double threshold = interior_temperature + 0.5 * solid_heat / specific_heat;
    const double coolest = interior_temperature + solid_heat / specific_heat;
    const double gas = gas_rate * pressure * pressure;
    double low = coolest;
    double high = coolest + gas_heat / specific_heat;
    Burning state{math::min(math::max(850, low), high), 0};
    for (int pass = 0; pass < 100; ++pass) {
      const double t = state.temperature;
      const double m = t * std::sqrt(pyrolysis * math::exp(-activation / t) /
                                     (specific_heat * specific_volume * (t - threshold)));
      const double root = std::sqrt(m * m + gas);
      const double feedback = gas_heat / specific_heat * gas / ((root + m) * (root + m));
      const double excess = t - coolest - feedback;
      state.flux = m;
      if (std::abs(excess) < 1e-8) break;
      (excess < 0 ? low : high) = t;
      const double next =
          t - excess / (1 + feedback * m / root * ((2 + activation / t) / t - 1 / (t - threshold)));
      state.temperature = next > low && next < high ? next : 0.5 * (low + high);
    }
    return state;
  }

  double specific_heat;
  double conductivity;
  double solid_heat;
  double gas_heat;
  double activation;  ///< As a temperature.
  double pyrolysis;
  double gas_rate;
};

}  // namespace selvage::components::fluids
