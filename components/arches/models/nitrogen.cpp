// NO from the air and from the nitrogen of coal, by way of HCN and NH3. The constants are those of
// Zeldovich's and De Soete's mechanisms, as Uintah has them.
#include <numbers>

#include "arches/coal/coal.hpp"
#include "arches/models/gas_models.hpp"

namespace selvage::components::fire::gas_models {
namespace {

/// Amounts are in mol/m^3, and a `Vec3` holds NO, HCN and NH3.
struct ConvertNitrogen {
  static constexpr HeavyKernel on_gpu{};
  using Fields = PerMaterial<In<double>>;
  enum Field : std::uint8_t { density, temperature, moles, no, hcn, nh3, o2, n2, co, h2, h2o };
  enum Release : std::uint8_t { volatiles, char_burnt, tar, volatiles_lost, char_lost };
  enum OfClass : std::uint8_t { number, heat, solid, size, raw_mass, char_mass, class_fields };

  double pressure = 1;       ///< In atmospheres.
  double nitrogen = 0;       ///< In a kilogram of what the coal releases.
  Vec3 shares[3] = {};       ///< Of that, in the volatiles, the char and the tar.
  double hcn_oxidation = 1;  ///< These two scale De Soete's rates.
  double other_steps = 1;
  double reburning = 0;
  double reburning_energy = 0;
  double reburning_order = 0;
  double reburnt_to_hcn = 1;  ///< The rest becomes NH3.
  bool is_on_outer_surface = false;
  double inner_surface = 0;  ///< For a unit of the particles' mass.
  double hot_yield = 0;
  double first_volume[coal::most_classes] = {};
  double first_organic_density = 0;

  SELVAGE_FUNCTION static double arrhenius(double factor, double energy, double t) {
    return t > 0 ? factor * math::exp(-energy / (8.314 * t)) : 0;
  }

  /// With N in a steady state, and O and OH in equilibrium.
  SELVAGE_FUNCTION static double thermal(double t, double oxide, double oxygen, double air,
                                         double water) {
    const double atoms = 3.97e5 * std::sqrt(oxygen / t) * math::exp(-31090 / t);
    const double hydroxyl =
        212.9 * math::pow(t, -0.57) * std::sqrt(atoms * water) * math::exp(-4595 / t);
    const double by_oxygen = 1.8e4 * t * math::exp(-4680 / t) * oxygen;
    const double onward = by_oxygen + 7.1e7 * math::exp(-450 / t) * hydroxyl;
    const double back = 3.8e7 * math::exp(-425 / t) * oxide;
    const double formed = 1.8e8 * math::exp(-38370 / t) * air;
    const double undone = back * 3.81e3 * t * math::exp(-20820 / t) * oxide / by_oxygen;
    return by_oxygen > 0 ? 2 * atoms * (formed - undone) * onward / (onward + back) : 0;
  }

  /// The mole fraction of oxygen, to De Soete's order.
  SELVAGE_FUNCTION static double oxygen_term(double x) {
    if (x < 4.1e-3) return x;
    if (x >= 0.03) return 1;
    const double log = math::log(x);
    return math::exp(log * (x <= 1.1e-2 ? -3.95 - 0.9 * log : -0.35 - 0.1 * log));
  }

  /// What the particles reduce at one atmosphere of NO.
  SELVAGE_FUNCTION double on_particles(const Fields& particles, const Point& p, double t) const {
    double mass = 0;
    double warmth = 0;
    double outer = 0;
    for (int n = 0; n * class_fields < particles.size(); ++n) {
      const auto own = [&](int field) { return particles(p, n * class_fields + field); };
      const double held = own(number) * own(solid) * first_volume[n];
      mass += held;
      warmth += held * own(heat);
      const double surface = std::numbers::pi * own(size) * own(size);
      const double whole = math::max(own(solid) * surface * own(size) / 6, 1e-50);
      const double organic = math::min(math::max((own(raw_mass) + own(char_mass)) / whole, 0), 1);
      outer += own(number) * organic * surface * arrhenius(4.8e4, 145184.8, own(heat));
    }
    if (is_on_outer_surface) return outer;
    return mass > 0 ? inner_surface * mass * arrhenius(230, 142737.485, (t + warmth / mass) / 2)
                    : 0;
  }

  /// The share of the particles' organic mass that is still volatile.
  SELVAGE_FUNCTION double volatile_share(const Fields& particles, const Point& p) const {
    double left = 0;
    double first = 0;
    for (int n = 0; n * class_fields < particles.size(); ++n) {
      const auto own = [&](int field) { return particles(p, n * class_fields + field); };
      left += own(number) * (own(raw_mass) + own(char_mass));
      first += own(number) * first_volume[n] * first_organic_density;
    }
    if (first <= 0 || hot_yield >= 1) return 0;
    return math::min(math::max(hot_yield * (left / first - hot_yield) / (1 - hot_yield), 0), 1);
  }

  SELVAGE_FUNCTION Vec3 released(const Fields& freed, const Fields& particles,
                                 const Point& p) const {
    Vec3 sum = freed(p, volatiles) * shares[0] + freed(p, char_burnt) * shares[1];
    if (freed.size() <= tar) return nitrogen * sum;
    const double share = volatile_share(particles, p);
    const double lost = freed(p, volatiles_lost) + freed(p, char_lost);
    sum += freed(p, tar) * shares[2] + lost * (share * shares[0] + (1 - share) * shares[1]);
    return nitrogen * sum;
  }

  /// The factor by which rates must shrink, so that they take no more than there is.
  SELVAGE_FUNCTION static double within(double taken, double available) {
    return taken > 0 && taken > available ? math::max(available, 0) / taken : 1;
  }

  KOKKOS_FUNCTION void operator()(Point p, Fields gas, Fields freed, Fields particles,
                                  PerMaterial<Out<double>> rates) const {
    const double t = gas(p, temperature);
    const double all = 1e3 * gas(p, density) * gas(p, moles);
    if (all <= 0 || t <= 0) {
      for (int n = 0; n < 3; ++n) rates(p, n) = 0;
      return;
    }
    const auto amount = [&](int species, double molar_mass) {
      return gas(p, density) * math::max(gas(p, species), 0) / molar_mass;
    };
    const Vec3 masses{0.030, 0.027, 0.017};
    const Vec3 held{amount(no, masses[0]), amount(hcn, masses[1]), amount(nh3, masses[2])};
    const double oxygen = amount(o2, 0.032);
    const double heat_made = thermal(t, held[0], oxygen, amount(n2, 0.028), amount(h2o, 0.018));
    const Vec3 supply = released(freed, particles, p) + Vec3{math::max(heat_made, 0), 0, 0};
    const Vec3 available = held * (1 / p.dt()) + supply;

    const double by_oxygen = oxygen_term(oxygen / all);
    const double by_oxide = other_steps * held[0] / all;
    Vec3 oxidised{0, arrhenius(1e10 * hcn_oxidation, 280451.95, t) * by_oxygen * held[1],
                  arrhenius(4e6 * other_steps, 133947.2, t) * by_oxygen * held[2]};
    Vec3 reducing{0, arrhenius(3e12, 251151, t) * by_oxide * held[1],
                  arrhenius(1.8e8, 113017.95, t) * by_oxide * held[2]};
    for (int n = 1; n < 3; ++n) {
      const double scale = within(oxidised[n] + reducing[n], available[n]);
      oxidised[n] *= scale;
      reducing[n] *= scale;
    }
    const double reburnt = arrhenius(reburning, reburning_energy, t) *
                           math::pow(held[0], reburning_order) *
                           (amount(co, 0.028) + amount(h2, 0.002));
    const double made = oxidised[1] + oxidised[2];
    const double taken = reducing[1] + reducing[2] + reburnt + math::max(-heat_made, 0) +
                         on_particles(particles, p, t) * pressure * held[0] / all;
    const double scale = within(taken, available[0] + made);
    const Vec3 gained{made - scale * taken,
                      scale * (reburnt * reburnt_to_hcn - reducing[1]) - oxidised[1],
                      scale * (reburnt * (1 - reburnt_to_hcn) - reducing[2]) - oxidised[2]};
    for (int n = 0; n < 3; ++n) rates(p, n) = masses[n] * (supply[n] + gained[n]);
  }
};

Input arches_block(const Input& asker) { return asker.root().child("CFD").child("ARCHES"); }

/// What the two models share.
class FuelNitrogen : public Source {
 public:
  FuelNitrogen(const Input& block, Setup& setup, const coal::Coal& fuel)
      : Source(block),
        gas_{setup.use(block, "density_label", label::density),
             setup.use(block, "temperature_label", label::temperature),
             setup.use(block, "mix_mol_weight_label", "mixture_molecular_weight"),
             setup.use(block, "NO_label", "NO_zz"),
             setup.use(block, "HCN_label", "HCN_zz"),
             setup.use(block, "NH3_label", "NH3_zz"),
             setup.use(block, "o2_label", "O2"),
             setup.use(block, "n2_label", "N2"),
             setup.use(block, "co_label", "CO"),
             setup.use(block, "h2_label", "H2"),
             setup.use(block, "h2o_label", "H2O")} {
    rates = labels_of(block, {"NO_src", "HCN_src", "NH3_src"});
    add_release(block, setup, "coal_gas_devol", "devol_src_label_for_nox", "Devol_NOx_source");
    add_release(block, setup, "coal_gas_oxi", "char_src_label_for_nox", "Char_NOx_source");
    const coal::Coal::Analysis& analysis = fuel.analysis;
    kernel_.pressure = table_pressure(setup) / atmosphere;
    kernel_.nitrogen = analysis.nitrogen / (1 - analysis.ash - analysis.water) / 0.014;
    kernel_.hot_yield = fuel.hot_yield;
    kernel_.first_organic_density = fuel.density * (1 - fuel.ash_fraction);
    for (int n = 0; n < coal::class_count(block); ++n) {
      kernel_.first_volume[n] = fuel.mass(n) / fuel.density;
      particles_.push_back(setup.use(coal::of_class(coal::weights, n), block));
      for (const char* role : {"temperature", "density", "size", "raw_coal", "char"})
        particles_.push_back(setup.use(coal::of_class(coal::role(block, role), n), block));
    }
  }

  void compute(Stage& stage) const override {
    const auto gas = read_all_lagged(stage, gas_);
    const auto releases = read_all_lagged(stage, releases_);
    const auto particles = read_all_lagged(stage, particles_);
    stage.tasks.kernel("nitrogen", kernel_, gas, releases, particles,
                       computes(renew_all(stage, rates)));
  }

 protected:
  ConvertNitrogen& kernel() { return kernel_; }
  void add_release(std::string rate) { releases_.push_back(std::move(rate)); }

  /// The rate that a tag of another source names.
  void add_release(const Input& block, Setup& setup, const std::string& type, const char* tag,
                   const std::string& fallback) {
    const Input list = arches_block(block).child("TransportEqns").child("Sources");
    for (const Input& source : list.children("src")) {
      if (!is_mistyped(source.get<std::string>("@type"), type)) continue;
      add_release(setup.use(source, tag, fallback));
      return;
    }
    block.fail("no source releases the coal's nitrogen", "Add a <src> of the type " + type);
  }

 private:
  std::vector<std::string> gas_;
  std::vector<std::string> releases_;
  std::vector<std::string> particles_;
  ConvertNitrogen kernel_;
};

Vec3 checked_shares(const Input& block, const Vec3& shares) {
  if (shares[0] < -1e-8 || shares[0] + shares[1] + shares[2] > 1 + 1e-8)
    block.fail("some shares of the nitrogen add up to more than 1", "Lower them");
  return shares;
}

class InnerSurfaceNitrogen final : public FuelNitrogen {
 public:
  InnerSurfaceNitrogen(const Input& block, Setup& setup)
      : FuelNitrogen(block, setup, coal::Coal(block)) {
    const auto shares = [&](const std::string& tag) {
      return checked_shares(block, {block.non_negative<double>(tag + "1", 0.0),
                                    block.non_negative<double>(tag + "2", 0.0),
                                    block.non_negative<double>(tag + "3", 0.0)});
    };
    ConvertNitrogen& own = kernel();
    own.shares[0] = shares("NSbeta");
    own.shares[1] = shares("NSgamma");
    own.inner_surface = block.non_negative<double>("A_BET", 1e6);
    own.hcn_oxidation = own.other_steps = 0.2;
    own.reburning = 34830;
    own.reburning_energy = 19953.6;
    own.reburning_order = 2.25;
    own.reburnt_to_hcn = 0.5;
  }
};

/// The shares of the volatile nitrogen that become HCN and NH3, by the rank of the coal.
Vec<double, 2> shares_by_rank(const Input& block, const coal::Coal& fuel) {
  const std::optional<Input> list = arches_block(block).find_child("Python_BC");
  if (!list || !list->find_child("HHV")) {
    block.fail("the rank of the coal is unknown",
               "Give <devol_to_HCN> and <devol_to_NH3>, or an <HHV> in <Python_BC>");
  }
  constexpr double btu_by_pound = 1055.06 / 453.592;
  const double heat =
      positive(*list, "HHV") / btu_by_pound / (1 - fuel.analysis.ash - fuel.analysis.water);
  if (heat <= 12300) return {0.1, 0.9};
  return heat < 14000 ? Vec<double, 2>{0.2, 0.77} : Vec<double, 2>{0.45, 0.4};
}

class OuterSurfaceNitrogen final : public FuelNitrogen {
 public:
  OuterSurfaceNitrogen(const Input& block, Setup& setup)
      : OuterSurfaceNitrogen(block, setup, coal::Coal(block)) {}

 private:
  OuterSurfaceNitrogen(const Input& block, Setup& setup, const coal::Coal& fuel)
      : FuelNitrogen(block, setup, fuel) {
    add_release(setup.use(block, "tar_src_label", "eta_source3"));
    add_release(block, setup, "coal_gas_devol", "bd_devol_src_label", "birth_death_devol_source");
    add_release(block, setup, "coal_gas_oxi", "bd_char_src_label", "birth_death_char_source");
    const auto given = [&](const std::string& from, const Vec<double, 2>& fallback) {
      return Vec<double, 2>{block.non_negative<double>(from + "_to_HCN", fallback[0]),
                            block.non_negative<double>(from + "_to_NH3", fallback[1])};
    };
    Vec<double, 2> of_tar = given("tar", {0, 1});
    Vec<double, 2> of_gas{};
    if (!block.find_child("devol_to_HCN") || !block.find_child("devol_to_NH3")) {
      // The light gas makes up the rank's total. Where it cannot, the tar does.
      const Vec<double, 2> total = shares_by_rank(block, fuel);
      const double tar = fuel.tar_fraction;
      for (int n = 0; n < 2; ++n) {
        of_gas[n] = std::clamp((total[n] - tar * of_tar[n]) / std::max(1 - tar, 1e-20), 0.0, 1.0);
        if (tar > 0) of_tar[n] = (total[n] - (1 - tar) * of_gas[n]) / tar;
      }
    }
    const auto with_oxide = [&](const Vec<double, 2>& two) {
      return checked_shares(block, {1 - two[0] - two[1], two[0], two[1]});
    };
    ConvertNitrogen& own = kernel();
    own.shares[0] = with_oxide(given("devol", of_gas));
    own.shares[1] = with_oxide(given("charOxy", {0.5, 0.5}));
    own.shares[2] = with_oxide(of_tar);
    own.is_on_outer_surface = true;
    own.hcn_oxidation = block.non_negative<double>("F1_De_soete", 1.0);
    own.reburning = block.non_negative<double>("PreExpReburn", 1000.0);
    own.reburning_energy = block.non_negative<double>("ExpReburn", 27000.0);
    own.reburning_order = positive(block, "PowerReburn", 2.3);
  }
};

}  // namespace

void add_fuel_nitrogen(Catalogue& catalogue) {
  catalogue.sources.add<InnerSurfaceNitrogen>("zzNox_Solid").add<OuterSurfaceNitrogen>("psNOx");
}

}  // namespace selvage::components::fire::gas_models
