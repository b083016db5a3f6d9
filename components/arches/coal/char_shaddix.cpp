// Char burns at a power of the oxygen on its surface, after Murphy and Shaddix (2006).
#include "arches/coal/transfer.hpp"

namespace selvage::components::fire::coal {
namespace {

constexpr double carbon_mass = 12e-3;  // kg/mol

/// The balance of diffusion and reaction, for the oxygen's mole fraction at the surface.
struct OxygenFilm {
  double bulk;
  double order;
  double resistance;  ///< The molar flux over 2 C D / d, for pure oxygen at the surface.
  double dioxide;     ///< Likewise the ratio of CO2 to CO.
  bool as_in_uintah;

  struct State {
    double power;  ///< The fraction to the `order`.
    double fraction;
    double dioxide;
  };

  SELVAGE_FUNCTION State at(double power) const {
    const double logarithm = math::log(power) / order;
    return {power, math::exp(logarithm), dioxide * math::exp(0.21 * logarithm)};
  }

  /// Newton's method in the power, in which the balance is nearly linear, within a bracket.
  SELVAGE_FUNCTION State solve() const {
    const double logarithm = math::log(bulk);
    State state{math::exp(order * logarithm), bulk, dioxide * math::exp(0.21 * logarithm)};
    double low = 0;
    double high = state.power;
    for (int pass = 0; pass < 60; ++pass) {
      const double r = state.dioxide;
      // The oxygen that a mole of carbon takes, less 1, and its derivative by r.
      const double lack = as_in_uintah ? 0.5 * (r * (1 + r) - 1) : -0.5 / (1 + r);
      const double lack_slope = as_in_uintah ? r + 0.5 : 2 * lack * lack;
      const double decay = math::exp(-resistance * state.power);
      const double excess = state.fraction - bulk * decay - lack * (1 - decay);
      if (pass == 0 && excess <= 0) break;
      const double slope =
          (state.fraction - 0.21 * r * lack_slope * (1 - decay)) / (order * state.power) +
          resistance * (bulk - lack) * decay;
      (excess > 0 ? high : low) = state.power;
      const double next = state.power - excess / slope;
      const double change = next / state.power - 1;
      if (std::abs(change) < 1e-6) {
        return {next, state.fraction * (1 + change / order), r * (1 + 0.21 * change / order)};
      }
      state = at(next > low && next < high ? next : 0.5 * (low + high));
    }
    return state;
  }
};

struct BurnByShaddix {
  static constexpr HeavyKernel on_gpu{};
  double factor;
  double activation;  ///< A temperature.
  double order;
  double heat_share;
  bool as_in_uintah;
  double least_count = 0;  ///< These two are of the class.
  double unit = 0;

  /// `gas` has the mass fractions of O2, CO2, H2O and N2, the kilomoles in a kilogram, the density
  /// and the temperature.
  KOKKOS_FUNCTION void operator()(Point p, PerMaterial<In<double>> gas, In<double> surface,
                                  In<double> count, In<double> diameter, In<double> temperature,
                                  In<double> organics, In<double> gain,
                                  Optional<In<double>> volatiles,
                                  PerMaterial<Out<double>> fields) const {
    const CharResults results{fields};
    const double bulk = count[p] > least_count ? gas(p, 0) / (32 * gas(p, 4)) : 0;
    if (bulk < 1e-12 || organics[p] < 1e-30) {
      results.set(p, unit, 0, 0, 0, 0);
      return;
    }
    const Vec3 others{gas(p, 1) / 44, gas(p, 2) / 18, gas(p, 3) / 28 + 1e-30};
    const double warmth = gas(p, 6) / 293;
    const double diffusivity = (others[0] + others[1] + others[2]) * warmth * std::sqrt(warmth) /
                               dot(others, Vec3{1 / 0.153e-4, 1 / 0.240e-4, 1 / 0.219e-4});
    const double d = diameter[p];
    const double speed = factor * math::exp(-activation / temperature[p]);
    const OxygenFilm film{bulk, order, speed * d / (2000 * gas(p, 4) * gas(p, 5) * diffusivity),
                          0.02 * math::exp(3070 / temperature[p]), as_in_uintah};
    const OxygenFilm::State state = film.solve();
    const double r = state.dioxide;
    const double flux = carbon_mass * speed * state.power;
    const double squares = count[p] * d * d;
    const double oxygen_mass = as_in_uintah ? 32 : 32e-3;
    const double by_oxygen = gas(p, 0) * gas(p, 5) * carbon_mass / oxygen_mass * (r + 1) /
                             (r + 0.5) * squares / (surface[p] * p.dt());
    const double by_fuel = count[p] * organics[p] / p.dt() + gain[p] - volatiles.value_or(p, 0.0);
    const double burnt =
        math::max(math::min(std::numbers::pi * squares * flux, math::min(by_oxygen, by_fuel)), 0);
    const double heat = (r * heat_to_co2 + heat_to_co) / ((1 + r) * carbon_mass);
    results.set(p, unit, burnt, heat_share * heat * burnt, flux, state.fraction);
  }
};

}  // namespace

Process shaddix_char(const Input& model, Classes& classes, Setup& setup) {
  const Coal coal(model);
  const Input block = coal.block.child("ShaddixChar");
  const BurnByShaddix law{block.non_negative<double>("As"),
                          block.non_negative<double>("Es") / 8.314, positive(block, "n"),
                          coal.heat_share, classes.as_in_uintah};
  const std::vector<std::string> gas{
      "O2", "CO2", "H2O", "N2", "mixture_molecular_weight", label::density, label::temperature};
  for (const std::string& each : gas) setup.use(each, model);
  classes.with_role(model, "raw_coal");
  CharResults::offer(classes, setup, label_of(model));
  return [&classes, law, gas, label = label_of(model), &target = classes.target(model, "char"),
          volatiles = label_of(classes, {"FOWYDevol"}), size = classes.use(setup, model, "size"),
          temperature = classes.use(setup, model, "temperature")](const ClassFields& fields) {
    Stage& stage = fields.stage;
    BurnByShaddix kernel = law;
    kernel.least_count = classes.least_weight * classes.equations[0].scales[fields.n];
    kernel.unit = classes.unit(target, fields.n);
    stage.tasks.kernel("burn char", kernel, stage.read_all(gas), stage.read(own::surface),
                       fields.value(weights), fields.value(size), fields.value(temperature),
                       fields.value(own::organics), fields.value(own::organic_gain),
                       fields.result_of(volatiles, "_gasSource"),
                       computes(CharResults::renew(fields, label)));
  };
}

}  // namespace selvage::components::fire::coal
