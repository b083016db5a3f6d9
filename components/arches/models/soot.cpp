// Soot: from the mixture's richness, or from the tar of coal.
#include <numbers>

#include "arches/models/gas_models.hpp"

namespace selvage::components::fire::gas_models {
namespace {

struct EstimateSoot {
  static constexpr HeavyKernel on_gpu{};
  double fuel_carbon;
  double oxidiser_carbon;
  double stoichiometric;  ///< The ratio of fuel to oxidiser.
  double onset;           ///< These two are equivalence ratios.
  double saturation;
  double volume;  ///< Of soot, for a unit of carbon at saturation.

  KOKKOS_FUNCTION void operator()(Point p, In<double> density, In<double> temperature,
                                  In<double> fraction, Out<double> soot) const {
    const double f = fraction[p];
    const double richness = f < 1 ? f / ((1 - f) * stoichiometric) : saturation;
    const double share = math::min(math::max((richness - onset) / (saturation - onset), 0), 1);
    const double carbon = density[p] * (f * fuel_carbon + (1 - f) * oxidiser_carbon);
    soot[p] = temperature[p] > 1000 ? volume * share * carbon : 0;
  }
};

struct EstimateAbsorption {
  static constexpr HeavyKernel on_gpu{};
  double path;

  KOKKOS_FUNCTION void operator()(Point p, In<double> soot, In<double> temperature,
                                  Out<double> absorption) const {
    const double depth = 350 * soot[p] * temperature[p] * path;
    absorption[p] = 0.01 + math::min(0.5, 4 / path * math::log(1 + depth));
  }
};

class EmpiricalSoot final : public Property {
 public:
  EmpiricalSoot(const Input& block, Setup& setup)
      : Property(block, setup, Phase::after_table),
        density_(setup.use(block, "density_label", label::density)),
        temperature_(setup.use(block, "temperature_label", label::temperature)),
        fraction_(setup.use(block, "mixture_fraction_label", "mixture_fraction")),
        absorption_(
            provide_new(setup, block.get<std::string>("absorption_label", "absorpIN"), block)),
        path_(positive(block, "opl")) {
    const auto yield = block.non_negative<double>("C1", 0.1);
    if (yield > 0.2) block.child("C1").fail("it is above 0.2", "Use a value from 0 to 0.2");
    kernel_ = {block.non_negative<double>("carbon_content_fuel"),
               block.non_negative<double>("carbon_content_ox"),
               positive(block, "E_st"),
               block.non_negative<double>("E_cr", 1.0),
               block.non_negative<double>("E_inf", 2.0),
               yield * 12 / positive(block, "soot_density", 1950.0)};
    if (kernel_.saturation <= kernel_.onset) block.fail("<E_inf> is not above <E_cr>", "Raise it");
  }

  void declare(Stage& stage, Phase phase) const override {
    Property::declare(stage, phase);
    if (phase != Phase::started && phase != Phase::after_table) return;
    stage.tasks.kernel("soot's absorption", EstimateAbsorption{path_}, stage.read(own_label()),
                       read_lagged(stage, temperature_), computes(stage.renew(absorption_)));
  }

 private:
  void compute(Stage& stage) const override {
    stage.tasks.kernel("soot", kernel_, read_lagged(stage, density_),
                       read_lagged(stage, temperature_), read_lagged(stage, fraction_),
                       computes(stage.renew(own_label())));
  }

  std::string density_;
  std::string temperature_;
  std::string fraction_;
  std::string absorption_;
  double path_;
  EstimateSoot kernel_{};
};

class SootVolume final : public Property {
 public:
  SootVolume(const Input& block, Setup& setup)
      : Property(block, setup, Phase::before_table),
        density_(setup.use(block, "density_label", label::density)),
        soot_(setup.use(block, "Ysoot_label", "Ysoot")),
        soot_density_(positive(block, "soot_density", 1950.0)) {}

 private:
  void compute(Stage& stage) const override {
    multiply(stage, own_label(), 1 / soot_density_, density_, soot_);
  }

  std::string density_;
  std::string soot_;
  double soot_density_;
};

/// The constants are those of Brown and Fletcher's model, as Uintah has them.
struct ConvertTar {
  static constexpr HeavyKernel on_gpu{};
  enum Field : std::uint8_t { density, temperature, moles, tar, soot, number, o2, oh, co2, h2o };
  enum Rate : std::uint8_t { of_tar, of_number, of_soot, of_gas };
  static constexpr double gas_constant = 8314.46;
  static constexpr double soot_density = 1950;
  static constexpr double carbon_mass = 12.011;
  static constexpr double first_mass = 9e4 * carbon_mass / 6.02201413e26;  ///< Of a new particle.
  static constexpr double least_mass = 2e-25;
  static constexpr double pi = std::numbers::pi;
  double pressure;

  SELVAGE_FUNCTION static double arrhenius(double factor, double energy, double t) {
    return factor * math::exp(-energy / (gas_constant * t));
  }

  /// What oxidation and gasification take from a unit of the soot's surface.
  SELVAGE_FUNCTION double surface_rate(const PerMaterial<In<double>>& gas, const Point& p) const {
    const double t = gas(p, temperature);
    const auto partial = [&](int species, double molar_mass) {
      return pressure * math::max(gas(p, species), 0) / (molar_mass * gas(p, moles));
    };
    const double attack = arrhenius(0.798, 1.77e8, t) * partial(o2, 32) +
                          1.89e-3 * partial(oh, 17.01) +
                          arrhenius(6.27e4, 2.95e8, t) * math::pow(partial(h2o, 18.02), 0.13);
    return attack / std::sqrt(t) +
           arrhenius(3.06e-17, 5.56e6, t) * t * t * std::sqrt(partial(co2, 44));
  }

  /// Free molecular collisions, for each volume and time.
  SELVAGE_FUNCTION static double collisions(double mass, double count, double t) {
    return 2 * 3 * std::sqrt(6 * 1.3806488e-23 * t / soot_density) * count *
           math::pow(6 * mass / (pi * soot_density), 1.0 / 6) * math::pow(count, 5.0 / 6);
  }

  KOKKOS_FUNCTION void operator()(Point p, PerMaterial<In<double>> gas,
                                  PerMaterial<Out<double>> rates) const {
    const double rho = gas(p, density);
    const double t = gas(p, temperature);
    if (rho <= 0 || t <= 0 || gas(p, moles) <= 0) {
      for (int n = 0; n < rates.size(); ++n) rates(p, n) = 0;
      return;
    }
    const auto held = [&](int field) { return rho * math::max(gas(p, field), 0); };
    const double to_soot = arrhenius(5.02e8, 198.9e6, t);
    const double decay =
        to_soot + arrhenius(9.77e10, 286.9e6, t) + held(o2) * arrhenius(6.77e5, 52.3e6, t);
    const double lost = -held(tar) * std::expm1(-decay * p.dt()) / p.dt();
    const double formed = decay > 0 ? lost * to_soot / decay : 0;

    const double mass = held(soot);
    const double count = held(number);
    const double area = std::cbrt(36 * pi * count * flow::square(mass / soot_density));
    const bool is_spent = mass < least_mass * count;
    const double growth = math::max(formed - area * surface_rate(gas, p), -mass / p.dt());
    const double births =
        math::max(formed / first_mass - collisions(mass, count, t), -count / p.dt());
    const double gained = is_spent ? -mass / p.dt() : growth;
    rates(p, of_tar) = -lost;
    rates(p, of_number) = is_spent ? -count / p.dt() : births;
    rates(p, of_soot) = gained;
    rates(p, of_gas) = lost - gained;
  }
};

class TarSoot final : public Source {
 public:
  TarSoot(const Input& block, Setup& setup)
      : Source(block),
        fields_{setup.use(block, "density_label", label::density),
                setup.use(block, "temperature_label", label::radiation_temperature),
                setup.use(block, "mix_mol_weight_label", "mixture_molecular_weight"),
                setup.use(block, "tar_label", "Tar"),
                setup.use(block, "Ysoot_label", "Ysoot"),
                setup.use(block, "Ns_label", "Ns"),
                setup.use(block, "o2_label", "O2"),
                setup.use(block, "oh_label", "OH"),
                setup.use(block, "co2_label", "CO2"),
                setup.use(block, "h2o_label", "H2O")},
        kernel_{table_pressure(setup)} {
    block.ignore("mixture_fraction_label", "no rate depends on it");
    rates = labels_of(block, {"tar_src", "num_density_src", "soot_mass_src", "mass_balance_src"});
  }

  void compute(Stage& stage) const override {
    const auto gas = read_all_lagged(stage, fields_);
    stage.tasks.kernel("tar and soot", kernel_, gas, computes(renew_all(stage, rates)));
  }

 private:
  std::vector<std::string> fields_;
  ConvertTar kernel_;
};

}  // namespace

void add_soot(Catalogue& catalogue) {
  catalogue.properties.add<EmpiricalSoot>("empirical_soot").add<SootVolume>("sootVolumeFrac");
  catalogue.sources.add<TarSoot>("brown_soot");
}

}  // namespace selvage::components::fire::gas_models
