// One kernel equilibrates all materials, so their laws are a closed set.
#pragma once

#include <selvage/input.hpp>
#include <selvage/math.hpp>

namespace selvage::components::fluids {

/// A material by itself, at some temperature.
struct Thermodynamics {
  double density;
  double pressure;
  double stiffness;  ///< dp / d(density) at that temperature.
  double sound_squared;
};

/// `by_energy` is dp / de at constant density.
SELVAGE_FUNCTION Thermodynamics with_sound(double density, double pressure, double stiffness,
                                           double by_energy) {
  return {density, pressure, stiffness, stiffness + by_energy * pressure / (density * density)};
}

/// Inverts `law.of_density` by Newton's method, whose steps stay within what is known to hold the
/// root.
template <class Law>
SELVAGE_FUNCTION Thermodynamics inverted(const Law& law, double pressure, double temperature,
                                         double guess, double densest = INFINITY) {
  double low = 0;
  double high = densest;
  double density = guess > 0 && guess < high ? guess : math::min(0.5 * high, 1);
  Thermodynamics state{};
  for (int pass = 0; pass < 200; ++pass) {
    state = law.of_density(density, temperature);
    const double change = (pressure - state.pressure) / state.stiffness;
    // The error after a step is the square of that before.
    if (std::abs(change) < 1e-9 * density)
      return {density + change, pressure, state.stiffness, state.sound_squared};
    (state.pressure < pressure ? low : high) = density;
    const double next = math::min(density + change, 2 * density);
    density = next > low && next < high ? next : math::min(0.5 * (low + high), 2 * density);
  }
  return {NAN, pressure, state.stiffness, state.sound_squared};
}

struct IdealGas {
  double gamma;
  double gas_constant;

  SELVAGE_FUNCTION Thermodynamics of_density(double density, double temperature) const {
    const double stiffness = gas_constant * temperature;
    return {density, density * stiffness, stiffness, gamma * stiffness};
  }
  SELVAGE_FUNCTION Thermodynamics of_pressure(double pressure, double temperature,
                                              double /*guess*/) const {
    const double stiffness = gas_constant * temperature;
    return {pressure / stiffness, pressure, stiffness, gamma * stiffness};
  }
  SELVAGE_FUNCTION static double expansivity(double /*pressure*/, double temperature,
                                             double /*volume*/) {
    return 1 / temperature;
  }
};

/// For an exponent of at most 1. Most cells are near their reference state, where a series is exact
/// to rounding and far quicker.
SELVAGE_FUNCTION double root_of(double base, double exponent) {
  const double x = base - 1;
  if (std::abs(x) > 5e-4 || exponent > 1) return math::pow(base, exponent);
  return 1 + exponent * x *
                 (1 + (exponent - 1) * x *
                          (0.5 + (exponent - 2) * x * (1.0 / 6 + (exponent - 3) * x * (1.0 / 24))));
}

/// A power of the density, which is what solids and explosives follow below their reference
/// pressure.
SELVAGE_FUNCTION Thermodynamics in_tension(double pressure, double reference, double first_density,
                                           double bulk) {
  const double density = first_density * root_of(pressure / reference, reference / bulk);
  const double stiffness = bulk / density * (pressure / reference);
  return {density, pressure, stiffness, stiffness};
}

struct Murnaghan {
  double exponent;
  double bulk;
  double first_density;
  double reference;

  SELVAGE_FUNCTION Thermodynamics of_density(double density, double /*temperature*/) const {
    const bool is_compressed = density >= first_density;
    const double power =
        math::pow(density / first_density, is_compressed ? exponent : bulk / reference);
    const double stiffness = bulk * power / density;
    return {density, is_compressed ? reference + bulk / exponent * (power - 1) : reference * power,
            stiffness, stiffness};
  }
  SELVAGE_FUNCTION Thermodynamics of_pressure(double pressure, double /*temperature*/,
                                              double /*guess*/) const {
    if (pressure < reference) return in_tension(pressure, reference, first_density, bulk);
    const double power = 1 + exponent * (pressure - reference) / bulk;
    const double density = first_density * root_of(power, 1 / exponent);
    const double stiffness = bulk * power / density;
    return {density, pressure, stiffness, stiffness};
  }
};

/// Jones, Wilkins and Lee's, with a last term of `thermal` density T, or along an isentrope of
/// `isentropic` x^(1 + omega).
struct Jwl {
  double a, b, r1, r2, omega;
  double first_density;
  double thermal;
  double isentropic;

  SELVAGE_FUNCTION Thermodynamics of_density(double density, double temperature) const {
    const double volume = first_density / density;
    // A thin gas is far beyond the reach of these two.
    const double first = r1 * volume > 200 ? 0 : a * math::exp(-r1 * volume);
    const double second = r2 * volume > 200 ? 0 : b * math::exp(-r2 * volume);
    const bool is_thermal = thermal > 0;
    const double last =
        is_thermal ? thermal * density * temperature : isentropic * math::pow(volume, -1 - omega);
    const double modulus =
        (r1 * first + r2 * second) * volume + (is_thermal ? 1 : 1 + omega) * last;
    return with_sound(density, first + second + last, modulus / density,
                      is_thermal ? omega * density : 0);
  }
  SELVAGE_FUNCTION Thermodynamics of_pressure(double pressure, double temperature,
                                              double guess) const {
    return inverted(*this, pressure, temperature, guess);
  }
  SELVAGE_FUNCTION double expansivity(double pressure, double /*temperature*/,
                                      double volume) const {
    if (thermal == 0) return 0;
    const double x = first_density * volume;
    return thermal / (volume * (pressure + a * math::exp(-r1 * x) * (r1 * x - 1) +
                                b * math::exp(-r2 * x) * (r2 * x - 1)));
  }
};

/// Twu, Sim and Tassone's cubic: p = R T / (v - b) - a / ((v + u b) (v + w b)).
struct TwuSimTassone {
  double a, b, u, w;
  double gamma;
  double gas_constant;

  SELVAGE_FUNCTION Thermodynamics of_density(double density, double temperature) const {
    const double volume = 1 / density;
    const double free = 1 / (volume - b);
    const double first = 1 / (volume + u * b);
    const double second = 1 / (volume + w * b);
    const double repulsion = gas_constant * temperature * free;
    const double attraction = a * first * second;
    return with_sound(density, repulsion - attraction,
                      volume * volume * (repulsion * free - attraction * (first + second)),
                      (gamma - 1) * free);
  }
  SELVAGE_FUNCTION Thermodynamics of_pressure(double pressure, double temperature,
                                              double guess) const {
    return inverted(*this, pressure, temperature, guess, 1 / b);
  }
  SELVAGE_FUNCTION double expansivity(double pressure, double /*temperature*/,
                                      double volume) const {
    const double first = 1 / (volume + u * b);
    const double second = 1 / (volume + w * b);
    const double attraction = a * first * second;
    return gas_constant /
           (volume * (pressure + attraction * (1 - (volume - b) * (first + second))));
  }
};

/// Thomsen and Hartka's cold water: v = vo (1 - ko p + L y^2), with y = T + a p - To.
struct Water {
  double a, b, co, ko, to, l, vo;

  SELVAGE_FUNCTION Thermodynamics of_density(double density, double temperature) const {
    const double warmth = temperature - to;
    const double linear = ko - 2 * l * a * warmth;
    const double constant = 1 + l * warmth * warmth - 1 / (vo * density);
    const double pressure =
        2 * constant / (linear + std::sqrt(linear * linear - 4 * l * a * a * constant));
    return of_pressure(pressure, temperature, density);
  }
  SELVAGE_FUNCTION Thermodynamics of_pressure(double pressure, double temperature,
                                              double /*guess*/) const {
    const double y = temperature + a * pressure - to;
    const double volume = vo * (1 - ko * pressure + l * y * y);
    const double compressibility = ko - 2 * a * l * y;
    const double heat =
        co + b * (to - temperature) + 2 * pressure * l * vo * (to - a * pressure - 2 * temperature);
    return with_sound(1 / volume, pressure, volume * volume / (vo * compressibility),
                      2 * l * y / (compressibility * heat));
  }
  SELVAGE_FUNCTION double expansivity(double pressure, double temperature,
                                      double /*volume*/) const {
    const double y = temperature + a * pressure - to;
    return 2 * l * y / (1 - ko * pressure + l * y * y);
  }
};

/// The solids' laws, by the names of `solids::VolumeLaw`.
struct SolidLaw {
  enum class Kind : std::uint8_t { neo_hookean, linear, rigid };
  Kind kind;
  bool stays_positive;
  double bulk;
  double first_density;
  double reference;

  SELVAGE_FUNCTION Thermodynamics of_pressure(double pressure, double /*temperature*/,
                                              double /*guess*/) const {
    if (kind == Kind::rigid) return {first_density, pressure, INFINITY, bulk / first_density};
    if (stays_positive && pressure < reference)
      return in_tension(pressure, reference, first_density, bulk);
    const double strain = (pressure - reference) / bulk;
    const bool is_linear = kind == Kind::linear;
    const double root = is_linear ? 0 : std::sqrt(1 + strain * strain);
    const double volume = is_linear ? math::max(1 - strain, 1e-6) : 1 / (strain + root);
    const double sound_squared = bulk * volume / first_density;
    return {first_density / volume, pressure, sound_squared * (is_linear ? volume : root),
            sound_squared};
  }
};

/// An unreacted explosive. Its sound is taken at constant temperature.
struct SolidJwl {
  Jwl jwl;
  double reference;  ///< 0 if it does not stay positive.

  SELVAGE_FUNCTION Thermodynamics of_pressure(double pressure, double temperature,
                                              double guess) const {
    const Thermodynamics state =
        jwl.of_pressure(math::max(pressure, reference), temperature, guess);
    if (pressure < reference)
      return in_tension(pressure, reference, state.density, state.density * state.stiffness);
    return {state.density, pressure, state.stiffness, state.stiffness};
  }
};

class EquationOfState {
 public:
  // NOLINTBEGIN(google-explicit-constructor,*-pro-type-union-access,*-pro-type-member-init)
  EquationOfState(IdealGas law = {}) : kind_(Kind::gas), gas_(law) {}
  EquationOfState(Murnaghan law) : kind_(Kind::murnaghan), murnaghan_(law) {}
  EquationOfState(Jwl law) : kind_(Kind::jwl), jwl_(law) {}
  EquationOfState(TwuSimTassone law) : kind_(Kind::cubic), cubic_(law) {}
  EquationOfState(Water law) : kind_(Kind::water), water_(law) {}
  EquationOfState(SolidLaw law) : kind_(Kind::solid), solid_(law) {}
  EquationOfState(SolidJwl law) : kind_(Kind::solid_jwl), solid_jwl_(law) {}

  std::optional<IdealGas> as_ideal_gas() const {
    return kind_ == Kind::gas ? std::optional(gas_) : std::nullopt;
  }

  /// For fluids only.
  SELVAGE_FUNCTION Thermodynamics of_density(double density, double temperature) const {
    switch (kind_) {
      case Kind::murnaghan:
        return murnaghan_.of_density(density, temperature);
      case Kind::jwl:
        return jwl_.of_density(density, temperature);
      case Kind::cubic:
        return cubic_.of_density(density, temperature);
      case Kind::water:
        return water_.of_density(density, temperature);
      default:
        return gas_.of_density(density, temperature);
    }
  }
  /// `guess` is a density.
  SELVAGE_FUNCTION Thermodynamics of_pressure(double pressure, double temperature,
                                              double guess) const {
    switch (kind_) {
      case Kind::murnaghan:
        return murnaghan_.of_pressure(pressure, temperature, guess);
      case Kind::jwl:
        return jwl_.of_pressure(pressure, temperature, guess);
      case Kind::cubic:
        return cubic_.of_pressure(pressure, temperature, guess);
      case Kind::water:
        return water_.of_pressure(pressure, temperature, guess);
      case Kind::solid:
        return solid_.of_pressure(pressure, temperature, guess);
      case Kind::solid_jwl:
        return solid_jwl_.of_pressure(pressure, temperature, guess);
      default:
        return gas_.of_pressure(pressure, temperature, guess);
    }
  }
  SELVAGE_FUNCTION double expansivity(double pressure, double temperature, double volume) const {
    switch (kind_) {
      case Kind::gas:
        return IdealGas::expansivity(pressure, temperature, volume);
      case Kind::jwl:
        return jwl_.expansivity(pressure, temperature, volume);
      case Kind::cubic:
        return cubic_.expansivity(pressure, temperature, volume);
      case Kind::water:
        return water_.expansivity(pressure, temperature, volume);
      default:
        return 0;
    }
  }
  // NOLINTEND(google-explicit-constructor,*-pro-type-union-access,*-pro-type-member-init)

 private:
  enum class Kind : std::uint8_t { gas, murnaghan, jwl, cubic, water, solid, solid_jwl };
  Kind kind_;
  union {
    IdealGas gas_;
    Murnaghan murnaghan_;
    Jwl jwl_;
    TwuSimTassone cubic_;
    Water water_;
    SolidLaw solid_;
    SolidJwl solid_jwl_;
  };
};

/// From the <EOS> of a fluid's <material>.
EquationOfState read_equation_of_state(const Input& material, double gamma, double specific_heat);

}  // namespace selvage::components::fluids
