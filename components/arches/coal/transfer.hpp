// What a particle stores, and what passes between it and the gas around it.
#pragma once

#include <numbers>

#include "arches/coal/classes.hpp"

namespace selvage::components::fire::coal {

inline constexpr double molar_gas_constant = 8314.3;  // J/(kmol K)
/// The heats of burning a mole of carbon to each, in J.
inline constexpr double heat_to_co2 = 393509;
inline constexpr double heat_to_co = 110525;

/// For each kilogram.
template <class Value = double>
struct Stored {
  Value enthalpy;
  Value capacity;
};

/// Merrick's model of coal, with two Einstein temperatures, and a linear capacity of ash.
struct SolidHeat {
  double gas_constant;  ///< Over the mean atomic mass.
  double organic_formation;
  double ash_formation;

  template <class Value>
  SELVAGE_FUNCTION Stored<Value> organic(Value temperature) const {
    const Value inverse = 1 / temperature;
    const Value slow = 1 / (math::exp(380 * inverse) - 1);
    const Value fast = 1 / (math::exp(1800 * inverse) - 1);
    return {organic_formation + gas_constant * (380 * slow + 3600 * fast - 156.076),
            gas_constant * inverse * inverse *
                (380 * 380 * slow * (1 + slow) + 2 * 1800 * 1800 * fast * (1 + fast))};
  }
  template <class Value>
  SELVAGE_FUNCTION Stored<Value> ash(Value temperature) const {
    return {ash_formation - 202849 + temperature * (593 + 0.293 * temperature),
            593 + 0.586 * temperature};
  }
};

/// That of nitrogen at the mean of the two temperatures, in W/(m K).
SELVAGE_FUNCTION double film_conductivity(double gas, double particle) {
  const double hundreds = math::max(0.005 * (gas + particle), 3);
  if (hundreds >= 12) return 0.07184 * math::exp(0.58 * math::log(hundreds / 12));
  const double values[] = {0.0262, 0.03335, 0.03984, 0.0458, 0.0512,
                           0.0561, 0.0607,  0.0648,  0.0685, 0.07184};
  double sum = values[0];
  SELVAGE_UNROLL
  for (int n = 0; n < 9; ++n)
    sum += (values[n + 1] - values[n]) * math::min(math::max(hundreds - (3 + n), 0), 1);
  return sum;
}

/// b / (exp(b) - 1), by which gas that leaves a surface lessens the transfer to it.
SELVAGE_FUNCTION double blowing_factor(double b) {
  return b < 1e-3 ? 1 - b * (0.5 - b / 12) : b / (math::exp(math::min(b, 700)) - 1);
}

SELVAGE_FUNCTION double slip_speed(const Vec3& gas, const Vec3& particle) {
  return std::sqrt(dot(gas - particle, gas - particle));
}

inline double gas_viscosity(const Setup& setup, const Input& model) {
  if (setup.viscosity == 0)
    model.fail("this needs a gas with viscosity", "Give one in <PhysicalConstants>");
  return setup.viscosity;
}

/// The label of the one model of some types, if there is one.
inline std::optional<std::string> label_of(const Classes& classes,
                                           const std::vector<std::string>& types) {
  const std::optional<Input> model = classes.one_of(types);
  return model ? std::optional(label_of(*model)) : std::nullopt;
}

/// The results of each model of char: the rate of the char, the mass that the gas gets, the heat
/// that the particles get, the flux into their surface, and the oxygen there.
struct CharResults {
  PerMaterial<Out<double>> fields;

  template <class P>
  SELVAGE_FUNCTION void set(const P& p, double unit, ValueAt<P> burnt, ValueAt<P> heat,
                            ValueAt<P> flux, ValueAt<P> oxygen) const {
    fields(p, 0) = -burnt / unit;
    fields(p, 1) = burnt;
    fields(p, 2) = heat;
    fields(p, 3) = -flux;
    fields(p, 4) = oxygen;
  }
  static void offer(Classes& classes, Setup& setup, const std::string& model) {
    classes.offer(setup, model, {"", "_gasSource", "_heat", "_surfacerate", "_PO2surf"});
  }
  static std::vector<CellField<double>> renew(const ClassFields& of, const std::string& model) {
    return {of.renew(model), of.renew(model, "_gasSource"), of.renew(model, "_heat"),
            of.renew(model, "_surfacerate"), of.renew(model, "_PO2surf")};
  }
};

}  // namespace selvage::components::fire::coal
