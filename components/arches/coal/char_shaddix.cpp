// Char burns at a power of the oxygen on its surface, after Murphy and Shaddix (2006).
#include "arches/coal/transfer.hpp"

namespace selvage::components::fire::coal {
namespace {

constexpr double carbon_mass = 12e-3;  // kg/mol

/// The balance of diffusion and reaction, for the oxygen's mole fraction at the surface.
template <class P>
struct OxygenFilm {
  using Value = ValueAt<P>;
  Value bulk;
  Value resistance;  ///< The molar flux over 2 C D / d, for pure oxygen at the surface.
  Value dioxide;     ///< Likewise the ratio of CO2 to CO.
  double order;
  bool as_in_uintah;

  struct State {
    Value power;  ///< The fraction to the `order`.
    Value fraction;
    Value dioxide;

    SELVAGE_FUNCTION void take(const ValueAt<P, bool>& where, const State& other) {
      power = math::select(where, other.power, power);
      fraction = math::select(where, other.fraction, fraction);
      dioxide = math::select(where, other.dioxide, dioxide);
    }
  };

  /// Newton's method in the power, in which the balance is nearly linear, within a bracket.
  SELVAGE_FUNCTION State solve(ValueAt<P, bool> is_open) const {
    Value logarithm = math::log(bulk);
    State state{math::exp(order * logarithm), bulk, dioxide * math::exp(0.21 * logarithm)};
    Value low = 0;
    Value high = state.power;
    for (int pass = 0; pass < 60; ++pass) {
      const Value r = state.dioxide;
      // The oxygen that a mole of carbon takes, less 1, and its derivative by r.
      const Value lack = as_in_uintah ? 0.5 * (r * (1 + r) - 1) : -0.5 / (1 + r);
      const Value lack_slope = as_in_uintah ? r + 0.5 : 2 * lack * lack;
      const Value decay = math::exp(-resistance * state.power);
      const Value excess = state.fraction - bulk * decay - lack * (1 - decay);
      if (pass == 0) is_open = is_open && excess > 0;
      high = math::select(excess > 0, state.power, high);
      low = math::select(excess > 0, low, state.power);
      const Value change =
          -excess / ((state.fraction - 0.21 * r * lack_slope * (1 - decay)) / order +
                     resistance * state.power * (bulk - lack) * decay);
      const Value next = state.power * (1 + change);
      const auto is_close = math::abs(change) < 1e-6;
      state.take(is_open && is_close,
                 {next, state.fraction * (1 + change / order), r * (1 + 0.21 / order * change)});
      is_open = is_open && !is_close;
      if (!math::any(is_open)) break;
      const Value power = math::select(next > low && next < high, next, 0.5 * (low + high));
      logarithm = math::log(power) / order;
      state.take(is_open, {power, math::exp(logarithm), dioxide * math::exp(0.21 * logarithm)});
    }
    return state;
  }
};

struct BurnByShaddix {
  static constexpr HeavyKernel on_gpu{};
  static constexpr bool in_lanes = true;
  double factor;
  double activation;  ///< A temperature.
  double order;
  double heat_share;
  bool as_in_uintah;
  double least_count = 0;  ///< These two are of the class.
  double unit = 0;

  /// `gas` has the mass fractions of O2, CO2, H2O and N2, the kilomoles in a kilogram, the density
  /// and the temperature.
  template <class P>
  KOKKOS_FUNCTION void operator()(P p, PerMaterial<In<double>> gas, In<double> surface,
                                  In<double> count, In<double> diameter, In<double> temperature,
                                  In<double> organics, In<double> gain,
                                  PerMaterial<In<double>> volatiles,
                                  PerMaterial<Out<double>> fields) const {
    using Value = ValueAt<P>;
    const Value bulk = gas(p, 0) / (32 * gas(p, 4));
    const ValueAt<P, bool> burns = count[p] > least_count && bulk >= 1e-12 && organics[p] >= 1e-30;
    const Value dioxide = gas(p, 1) * (1.0 / 44);
    const Value water = gas(p, 2) * (1.0 / 18);
    const Value nitrogen = gas(p, 3) * (1.0 / 28) + 1e-30;
    const Value warmth = gas(p, 6) * (1.0 / 293);
    const Value diffusivity = (dioxide + water + nitrogen) * warmth * math::sqrt(warmth) /
                              (dioxide / 0.153e-4 + water / 0.240e-4 + nitrogen / 0.219e-4);
    const Value d = diameter[p];
    const Value speed = factor * math::exp(-activation / temperature[p]);
    const OxygenFilm<P> film{bulk, speed * d / (2000 * gas(p, 4) * gas(p, 5) * diffusivity),
                             0.02 * math::exp(3070 / temperature[p]), order, as_in_uintah};
    const auto state = film.solve(burns);
    const Value r = state.dioxide;
    const Value flux = carbon_mass * speed * state.power;
    const Value squares = count[p] * d * d;
    const double oxygen_mass = as_in_uintah ? 32 : 32e-3;
    const Value by_oxygen = carbon_mass / oxygen_mass * gas(p, 0) * gas(p, 5) * (r + 1) * squares /
                            ((r + 0.5) * surface[p] * p.dt());
    Value by_fuel = count[p] * organics[p] / p.dt() + gain[p];
    if (volatiles.size() > 0) by_fuel -= volatiles(p, 0);
    const Value burnt =
        math::max(math::min(std::numbers::pi * squares * flux, math::min(by_oxygen, by_fuel)), 0.0);
    const Value heat = (r * heat_to_co2 + heat_to_co) / ((1 + r) * carbon_mass);
    const auto kept = [&](const Value& value) { return math::select(burns, value, Value(0)); };
    CharResults{fields}.set(p, unit, kept(burnt), kept(heat_share * heat * burnt), kept(flux),
                            kept(state.fraction));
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
    std::vector<std::string> released;
    if (volatiles) released.push_back(transported(*volatiles, fields.n) + "_gasSource");
    stage.tasks.kernel("burn char", kernel, stage.read_all(gas), stage.read(own::surface),
                       fields.value(weights), fields.value(size), fields.value(temperature),
                       fields.value(own::organics), fields.value(own::organic_gain),
                       stage.read_all(released), computes(CharResults::renew(fields, label)));
  };
}

}  // namespace selvage::components::fire::coal
