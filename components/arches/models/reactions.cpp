// Global rates of reactions in the gas.
#include "arches/models/gas_models.hpp"

namespace selvage::components::fire::gas_models {
namespace {

/// In mol/cm^3, in which these rates are published.
SELVAGE_FUNCTION double concentration(double density, double mass_fraction, double molar_mass) {
  return 1e-3 * density * math::max(mass_fraction, 0) / molar_mass;
}

/// A mass fraction of fuel.
struct FlammabilityLimit {
  double intercept = 0;
  double by_diluent = 0;
  double by_temperature = 0;  ///< Relative to the intercept.

  SELVAGE_FUNCTION double at(double diluent, double temperature) const {
    return by_diluent * diluent + intercept * (1 + by_temperature * (temperature - 298.15));
  }
};

struct BurnFuel {
  static constexpr HeavyKernel on_gpu{};
  double factor = 0;
  double activation = 0;  ///< A temperature.
  double fuel_order = 0;
  double oxygen_order = 0;
  double molar_mass = 0;
  double purity = 0;           ///< The fuel's share of its stream.
  double fuel_for_oxygen = 0;  ///< The mass of that stream which a unit of oxygen burns.
  double least_temperature = 0;
  FlammabilityLimit lean{-HUGE_VAL};
  FlammabilityLimit rich{HUGE_VAL};
  double diluent = 0;
  double pilot_temperature = 0;
  double pilot_start = 0;
  double pilot_stop = 0;

  KOKKOS_FUNCTION void operator()(Point p, In<double> density, In<double> gas_temperature,
                                  In<double> burnt, In<double> unburnt, In<double> oxygen,
                                  Optional<In<double>> dilution, Optional<In<double>> pilot,
                                  Out<double> rate) const {
    const bool is_lit =
        pilot.value_or(p, 0.0) > 0 && p.time() > pilot_start && p.time() < pilot_stop;
    const double temperature = is_lit ? pilot_temperature : gas_temperature[p];
    const double mixed = purity * (burnt[p] + unburnt[p]);
    const double inert = dilution.value_or(p, diluent);
    const double fuel = concentration(density[p], purity * unburnt[p], molar_mass);
    const bool burns = temperature > least_temperature && mixed > lean.at(inert, temperature) &&
                       mixed < rich.at(inert, temperature) && oxygen[p] > 0 && fuel > 1e-16;
    if (!burns) {
      rate[p] = 0;
      return;
    }
    const double exponent = fuel_order * math::log(fuel) - activation / temperature +
                            oxygen_order * math::log(concentration(density[p], oxygen[p], 32));
    const double available = density[p] * math::min(fuel_for_oxygen * oxygen[p], unburnt[p]);
    rate[p] =
        math::min(1e3 * molar_mass / purity * factor * math::exp(exponent), available / p.dt());
  }
};

struct ShowBurning {
  KOKKOS_FUNCTION void operator()(Point p, In<double> burnt, In<double> unburnt, Out<double> left,
                                  Out<double> extent) const {
    const double share = unburnt[p] > 1e-16 ? unburnt[p] / (burnt[p] + unburnt[p]) : 0;
    left[p] = share;
    extent[p] = 1 - share;
  }
};

/// Westbrook and Dryer's single step, which turns unburnt fuel into burnt.
class OneStepBurning final : public Source {
 public:
  OneStepBurning(const Input& block, Setup& setup)
      : Source(block),
        density_(setup.use(block, "density_label", label::density)),
        temperature_(setup.use(block, "temperature_label", label::temperature)),
        burnt_(setup.use(block, "eta_label")),
        unburnt_(setup.use(block, "fp_label")),
        oxygen_(setup.use(block, "o2_label", "O2")),
        shares_{provide_new(setup, "WDstrip_" + label, block),
                provide_new(setup, "WDextent_" + label, block)},
        kernel_{.factor = block.non_negative<double>("A", 1.3e8),
                .activation = block.non_negative<double>("E_R", 24.4e3),
                .fuel_order = block.get("m", -0.3),
                .oxygen_order = block.get("n", 1.3),
                .molar_mass = table_key(block, setup, "MW_r_fuel"),
                .purity = table_key(block, setup, "MF_fuel"),
                .fuel_for_oxygen = table_key(block, setup, "ST_fuel_O2_ratio")} {
    block.refuse("xi_label", "a total mixture fraction in place of <eta_label> and <fp_label>");
    ignore_tags(block, {"X", "Y", "stoich_fuel_O2_massratio", "fuel_mass_fraction"},
                "the keys of the table describe the fuel");
    block.ignore("cstar_fraction_label", "<fp_label> is the unburnt fuel");
    const std::optional<Input> limits = block.find_child("flammability_limit");
    if (limits.has_value() == block.find_child("temperature_clip").has_value()) {
      block.fail("it is not clear where this fuel burns",
                 "Give either <flammability_limit> or <temperature_clip>");
    }
    kernel_.least_temperature = block.non_negative<double>("temperature_clip", 0.0);
    if (limits) read_limits(*limits, setup);
    if (const std::optional<Input> pilot = block.find_child("hot_spot")) read_pilot(*pilot, setup);
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::start) return;
    start_at_zero(stage, shares_);
    if (pilot_) start_field(stage, pilot_, pilot_cells());
  }

  void compute(Stage& stage) const override {
    const auto read = [&](const std::string& name) { return read_lagged(stage, name); };
    stage.tasks.kernel(
        "burn", kernel_, read(density_), read(temperature_), read(burnt_), read(unburnt_),
        read(oxygen_), only_if(diluent_.has_value(), read(diluent_.value_or(density_))),
        only_if(pilot_ != nullptr, reads(pilot_cells())), computes(stage.renew(label)));
    stage.tasks.kernel("show", ShowBurning{}, read(burnt_), read(unburnt_),
                       computes(stage.renew(shares_[0])), computes(stage.renew(shares_[1])));
  }

 private:
  static double table_key(const Input& block, const Setup& setup, const std::string& name) {
    const auto key = setup.mixing.keys.find(name);
    if (key == setup.mixing.keys.end() || !(key->second > 0)) {
      block.fail("the table has no positive key '" + name + "'",
                 "Add a line '#KEY " + name + "=...' to its file");
    }
    return key->second;
  }

  void read_limits(const Input& limits, Setup& setup) {
    const auto limit = [&](const char* tag, double sign) {
      const Input line = limits.child(tag);
      const std::optional<Input> widening = limits.find_child("temperature_dependence");
      return FlammabilityLimit{line.get<double>("@intercept"), line.get<double>("@slope"),
                               widening ? sign * widening->child(tag).get<double>("@slope") : 0};
    };
    kernel_.lean = limit("lower", -1);
    kernel_.rich = limit("upper", 1);
    if (const std::optional<Input> field = limits.find_child("diluent")) {
      diluent_ = setup.use(*field, "@label");
    } else {
      kernel_.diluent = limits.non_negative<double>("const_diluent");
    }
  }

  void read_pilot(const Input& pilot, Setup& setup) {
    pilot_ = [shape = setup.shapes.read(pilot.child("geom_object"))](const Point& p) {
      return shape.contains(p.position()) ? 1.0 : 0.0;
    };
    kernel_.pilot_temperature = positive(pilot, "temperature");
    kernel_.pilot_start = pilot.get<double>("start_time");
    kernel_.pilot_stop = pilot.get<double>("stop_time");
  }

  CellField<double> pilot_cells() const { return {".hot spot of " + label, ExtraCells{0}}; }

  std::string density_;
  std::string temperature_;
  std::string burnt_;
  std::string unburnt_;
  std::string oxygen_;
  std::vector<std::string> shares_;
  BurnFuel kernel_;
  std::optional<std::string> diluent_;
  Profile pilot_;
};

class TabulatedRate final : public Source {
 public:
  TabulatedRate(const Input& block, Setup& setup)
      : Source(block), column_(setup.use(block, "rxn_rate")) {}

  void compute(Stage& stage) const override { multiply(stage, label, 1, column_); }

 private:
  std::string column_;
};

struct FormThermalOxide {
  static constexpr HeavyKernel on_gpu{};
  double factor;
  double activation;

  KOKKOS_FUNCTION void operator()(Point p, In<double> density, In<double> temperature,
                                  In<double> nitrogen, In<double> oxygen, Out<double> rate) const {
    const double moles = factor * math::exp(-activation / temperature[p]) *
                         concentration(density[p], nitrogen[p], 28) *
                         std::sqrt(concentration(density[p], oxygen[p], 32) / temperature[p]);
    rate[p] = density[p] > 0 && temperature[p] > 0 ? 1e3 * 30 * moles : 0;
  }
};

/// Bowman's rate of thermal NO.
class ThermalOxide final : public Source {
 public:
  ThermalOxide(const Input& block, Setup& setup)
      : Source(block),
        density_(setup.use(block, "density_label", label::density)),
        temperature_(setup.use(block, "temperature_label", label::temperature)),
        nitrogen_(setup.use(block, "n2_label", "N2")),
        oxygen_(setup.use(block, "o2_label", "O2")),
        kernel_{block.non_negative<double>("A", 6e16), block.non_negative<double>("E_R", 69090.0)} {
  }

  void compute(Stage& stage) const override {
    stage.tasks.kernel("thermal NO", kernel_, read_lagged(stage, density_),
                       read_lagged(stage, temperature_), read_lagged(stage, nitrogen_),
                       read_lagged(stage, oxygen_), computes(stage.renew(label)));
  }

 private:
  std::string density_;
  std::string temperature_;
  std::string nitrogen_;
  std::string oxygen_;
  FormThermalOxide kernel_;
};

}  // namespace

void add_reactions(Catalogue& catalogue) {
  catalogue.sources.add<OneStepBurning>("westbrook_dryer")
      .add<TabulatedRate>("tab_rxn_rate")
      .add<ThermalOxide>("bowman_nox");
}

}  // namespace selvage::components::fire::gas_models
