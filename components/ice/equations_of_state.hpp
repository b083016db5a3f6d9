// One kernel equilibrates all materials, so their laws are a closed set.
#pragma once

#include <selvage/input.hpp>
#include <selvage/lanes.hpp>

namespace selvage::components::fluids {

// A value `V` is a double, or the lanes of several cells.

/// A material by itself, at some temperature.
template <class V>
struct Thermodynamics {
  V density;
  V pressure;
  V stiffness;  ///< dp / d(density) at that temperature.
  V sound_squared;
};

template <class Condition, class V>
SELVAGE_FUNCTION Thermodynamics<V> select(const Condition& holds, const Thermodynamics<V>& a,
                                          const Thermodynamics<V>& b) {
  return {math::select(holds, a.density, b.density), math::select(holds, a.pressure, b.pressure),
          math::select(holds, a.stiffness, b.stiffness),
          math::select(holds, a.sound_squared, b.sound_squared)};
}

/// `by_energy` is dp / de at constant density.
template <class V>
SELVAGE_FUNCTION Thermodynamics<V> with_sound(V density, V pressure, V stiffness, V by_energy) {
  return {density, pressure, stiffness, stiffness + by_energy * pressure / (density * density)};
}

/// Inverts `law.of_density` by Newton's method, whose steps stay within what is known to hold the
/// root.
template <class Law, class V>
SELVAGE_FUNCTION Thermodynamics<V> inverted(const Law& law, V pressure, V temperature, V guess,
                                            double densest = INFINITY) {
  V low = 0;
  V high = densest;
  V density = math::select(guess > 0 && guess < high, guess, math::min(0.5 * densest, 1));
  Thermodynamics<V> found{NAN, pressure, NAN, NAN};
  decltype(low < high) is_open = true;
  for (int pass = 0; pass < 200; ++pass) {
    const Thermodynamics<V> state = law.of_density(density, temperature);
    const V change = (pressure - state.pressure) / state.stiffness;
    // The error after a step is the square of that before.
    const auto is_close = math::abs(change) < 1e-9 * density;
    found = select(is_open && is_close,
                   {density + change, pressure, state.stiffness, state.sound_squared}, found);
    is_open = is_open && !is_close;
    if (!math::any(is_open)) break;
    low = math::select(state.pressure < pressure, density, low);
    high = math::select(state.pressure < pressure, high, density);
    const V next = math::min(density + change, 2 * density);
    density =
        math::select(next > low && next < high, next, math::min(0.5 * (low + high), 2 * density));
  }
  return found;
}

struct IdealGas {
  double gamma;
  double gas_constant;

  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_density(V density, V temperature) const {
    const V stiffness = gas_constant * temperature;
    return {density, density * stiffness, stiffness, gamma * stiffness};
  }
  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_pressure(V pressure, V temperature) const {
    const V stiffness = gas_constant * temperature;
    return {pressure / stiffness, pressure, stiffness, gamma * stiffness};
  }
};

/// For an exponent of at most 1. Most cells are near their reference state, where a series is exact
/// to rounding and far quicker.
template <class V>
SELVAGE_FUNCTION V root_of(V base, V exponent) {
  const V x = base - 1;
  const auto series = [&] {
    const V tail = 0.5 + (exponent - 2) * x * (1.0 / 6 + (exponent - 3) * x * (1.0 / 24));
    return 1 + exponent * x * (1 + (exponent - 1) * x * tail);
  };
  return math::branch(
      math::abs(x) > 5e-4 || exponent > 1, [&] { return math::pow(base, exponent); }, series);
}

/// A power of the density, which is what solids and explosives follow below their reference
/// pressure.
template <class V>
SELVAGE_FUNCTION Thermodynamics<V> in_tension(V pressure, double reference, V first_density,
                                              V bulk) {
  const V density = first_density * root_of(pressure / reference, reference / bulk);
  const V stiffness = bulk / density * (pressure / reference);
  return {density, pressure, stiffness, stiffness};
}

struct Murnaghan {
  double exponent;
  double bulk;
  double first_density;
  double reference;

  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_density(V density) const {
    const auto is_compressed = density >= first_density;
    const V power =
        math::pow(density / first_density, math::select(is_compressed, exponent, bulk / reference));
    const V stiffness = bulk * power / density;
    return {
        density,
        math::select(is_compressed, reference + bulk / exponent * (power - 1), reference * power),
        stiffness, stiffness};
  }
  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_pressure(V pressure) const {
    const auto compressed = [&] {
      const V power = 1 + exponent * (pressure - reference) / bulk;
      const V density = first_density * root_of<V>(power, 1 / exponent);
      const V stiffness = bulk * power / density;
      return Thermodynamics<V>{density, pressure, stiffness, stiffness};
    };
    return math::branch(
        pressure < reference,
        [&] { return in_tension<V>(pressure, reference, first_density, bulk); }, compressed);
  }
};

/// Jones, Wilkins and Lee's, with a last term of `thermal` density T, or along an isentrope of
/// `isentropic` x^(1 + omega).
struct Jwl {
  double a, b, r1, r2, omega;
  double first_density;
  double thermal;
  double isentropic;

  /// A thin gas is far beyond the reach of these terms.
  template <class V>
  SELVAGE_FUNCTION static V repulsion(double factor, V decay) {
    return math::branch(
        decay > 200, [] { return 0.0; },
        [&] { return factor * math::exp(-math::min(200, decay)); });
  }

  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_density(V density, V temperature) const {
    const V volume = first_density / density;
    const V first = repulsion(a, r1 * volume);
    const V second = repulsion(b, r2 * volume);
    const bool is_thermal = thermal > 0;
    const V last =
        is_thermal ? thermal * density * temperature : isentropic * math::pow(volume, -1 - omega);
    const V modulus = (r1 * first + r2 * second) * volume + (is_thermal ? 1 : 1 + omega) * last;
    return with_sound(density, first + second + last, modulus / density,
                      (is_thermal ? omega : 0) * density);
  }
  template <class V>
  SELVAGE_FUNCTION V expansivity(V pressure, V volume) const {
    if (thermal == 0) return 0;
    const V x = first_density * volume;
    return thermal / (volume * (pressure + repulsion(a, r1 * x) * (r1 * x - 1) +
                                repulsion(b, r2 * x) * (r2 * x - 1)));
  }
};

/// Twu, Sim and Tassone's cubic: p = R T / (v - b) - a / ((v + u b) (v + w b)).
struct TwuSimTassone {
  double a, b, u, w;
  double gamma;
  double gas_constant;

  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_density(V density, V temperature) const {
    const V volume = 1 / density;
    const V free = 1 / (volume - b);
    const V first = 1 / (volume + u * b);
    const V second = 1 / (volume + w * b);
    const V repulsion = gas_constant * temperature * free;
    const V attraction = a * first * second;
    return with_sound(density, repulsion - attraction,
                      volume * volume * (repulsion * free - attraction * (first + second)),
                      (gamma - 1) * free);
  }
  template <class V>
  SELVAGE_FUNCTION V expansivity(V pressure, V volume) const {
    const V first = 1 / (volume + u * b);
    const V second = 1 / (volume + w * b);
    const V attraction = a * first * second;
    return gas_constant /
           (volume * (pressure + attraction * (1 - (volume - b) * (first + second))));
  }
};

/// Thomsen and Hartka's cold water: v = vo (1 - ko p + L y^2), with y = T + a p - To.
struct Water {
  double a, b, co, ko, to, l, vo;

  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_density(V density, V temperature) const {
    const V warmth = temperature - to;
    const V linear = ko - 2 * l * a * warmth;
    const V constant = 1 + l * warmth * warmth - 1 / (vo * density);
    return of_pressure(
        2 * constant / (linear + math::sqrt(linear * linear - 4 * l * a * a * constant)),
        temperature);
  }
  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_pressure(V pressure, V temperature) const {
    const V y = temperature + a * pressure - to;
    const V volume = vo * (1 - ko * pressure + l * y * y);
    const V compressibility = ko - 2 * a * l * y;
    const V heat =
        co + b * (to - temperature) + 2 * pressure * l * vo * (to - a * pressure - 2 * temperature);
    return with_sound(1 / volume, pressure, volume * volume / (vo * compressibility),
                      2 * l * y / (compressibility * heat));
  }
  template <class V>
  SELVAGE_FUNCTION V expansivity(V pressure, V temperature) const {
    const V y = temperature + a * pressure - to;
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

  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_pressure(V pressure) const {
    if (kind == Kind::rigid) return {first_density, pressure, INFINITY, bulk / first_density};
    const auto elastic = [&] {
      const V strain = (pressure - reference) / bulk;
      const bool is_linear = kind == Kind::linear;
      const V root = is_linear ? V(0) : math::sqrt(1 + strain * strain);
      const V volume = is_linear ? math::max(1 - strain, 1e-6) : 1 / (strain + root);
      const V sound_squared = bulk * volume / first_density;
      return Thermodynamics<V>{first_density / volume, pressure,
                               sound_squared * (is_linear ? volume : root), sound_squared};
    };
    return math::branch(
        stays_positive && pressure < reference,
        [&] { return in_tension<V>(pressure, reference, first_density, bulk); }, elastic);
  }
};

/// An unreacted explosive. Its sound is taken at constant temperature.
struct SolidJwl {
  Jwl jwl;
  double reference;  ///< 0 if it does not stay positive.

  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_pressure(V pressure, V temperature, V guess) const {
    const Thermodynamics<V> state =
        inverted(jwl, math::max(pressure, reference), temperature, guess);
    return math::branch(
        pressure < reference,
        [&] {
          return in_tension(pressure, reference, state.density, state.density * state.stiffness);
        },
        [&] {
          return Thermodynamics<V>{state.density, pressure, state.stiffness, state.stiffness};
        });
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
  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_density(V density, V temperature) const {
    switch (kind_) {
      case Kind::murnaghan:
        return murnaghan_.of_density(density);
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
  template <class V>
  SELVAGE_FUNCTION Thermodynamics<V> of_pressure(V pressure, V temperature, V guess) const {
    switch (kind_) {
      case Kind::murnaghan:
        return murnaghan_.of_pressure(pressure);
      case Kind::jwl:
        return inverted(jwl_, pressure, temperature, guess);
      case Kind::cubic:
        return inverted(cubic_, pressure, temperature, guess, 1 / cubic_.b);
      case Kind::water:
        return water_.of_pressure(pressure, temperature);
      case Kind::solid:
        return solid_.of_pressure(pressure);
      case Kind::solid_jwl:
        return solid_jwl_.of_pressure(pressure, temperature, guess);
      default:
        return gas_.of_pressure(pressure, temperature);
    }
  }
  template <class V>
  SELVAGE_FUNCTION V expansivity(V pressure, V temperature, V volume) const {
    switch (kind_) {
      case Kind::gas:
        return 1 / temperature;
      case Kind::jwl:
        return jwl_.expansivity(pressure, volume);
      case Kind::cubic:
        return cubic_.expansivity(pressure, volume);
      case Kind::water:
        return water_.expansivity(pressure, temperature);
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
