// Char reacts with up to three gases, each to the first order, after Smith: on the outer surface
// alone, or in the pores too.
#include "arches/coal/transfer.hpp"

namespace selvage::components::fire::coal {
namespace {

constexpr int most_reactions = 3;
constexpr int most_species = 12;

struct GasSpecies {
  const char* name;
  double molar_mass;
  /// With O2, CO2 and H2O, in m^2/s at 300 K and one atmosphere: Cantera's for GRI-Mech 3.0.
  /// As in Uintah, they are scaled as if they held at 293 K.
  std::array<double, 3> diffusivities;
};
constexpr std::array<GasSpecies, most_species> gas_species{{
    {"O2", 31.998, {2.08388e-05, 1.55761e-05, 2.27857e-05}},
    {"CO2", 44.009, {1.55761e-05, 1.11288e-05, 1.60283e-05}},
    {"H2O", 18.015, {2.27857e-05, 1.60283e-05, 1.82907e-05}},
    {"N2", 28.014, {2.08636e-05, 1.57672e-05, 2.26613e-05}},
    {"CO", 28.01, {2.06779e-05, 1.56286e-05, 2.23665e-05}},
    {"H2", 2.016, {8.07613e-05, 6.62367e-05, 8.54928e-05}},
    {"OH", 17.007, {3.23008e-05, 2.47618e-05, 3.69305e-05}},
    {"O", 15.999, {3.29586e-05, 2.53182e-05, 3.75242e-05}},
    {"H", 1.008, {1.27184e-04, 9.84594e-05, 1.29195e-04}},
    {"CH4", 16.043, {2.25715e-05, 1.71674e-05, 2.25439e-05}},
    {"NO", 30.006, {2.04910e-05, 1.54441e-05, 2.23650e-05}},
    {"AR", 39.95, {1.98227e-05, 1.45162e-05, 2.23599e-05}},
}};

struct CharReaction {
  int species = 0;  ///< The oxidiser's place in the list.
  double molar_mass = 0;
  double factor = 0;
  double activation = 0;               ///< A temperature.
  double carbon = 0;                   ///< The moles for one of the oxidiser.
  double heat = 0;                     ///< That a mole of carbon sets free.
  bool gives_both_oxides = false;      ///< Their ratio then decides those two.
  double slowness[most_species] = {};  ///< One over its diffusivity in each species.
};

/// One reaction at one particle.
struct Attack {
  double supply = 0;    ///< The carbon that the oxidiser in a unit of volume could take.
  double speed = 0;     ///< Of the reaction, for the outer surface.
  double transfer = 0;  ///< That of the film, without blowing.
  double blowing = 0;   ///< Its number, for a unit of flux.
  double heat = 0;
  double outer = 1;  ///< The share of the reaction that is on the outer surface.

  /// The flux of carbon, where all that leaves the surface has this one.
  SELVAGE_FUNCTION double flux(double total, double gas_density) const {
    const double film = transfer * blowing_factor(math::min(blowing * total, 80));
    return supply * speed * film / (speed + film + total / gas_density);
  }
};

/// The reactions feel each other only through the total flux, which falls as it blows, so the
/// system is one equation with a bracket. This is the Illinois method.
SELVAGE_FUNCTION double total_flux(const Attack* attacks, double volatiles, double gas_density) {
  const auto excess = [&](double guess) {
    double sum = guess;
    SELVAGE_UNROLL
    for (int n = 0; n < most_reactions; ++n) {
      if (attacks[n].supply > 0) sum -= attacks[n].flux(guess + volatiles, gas_density);
    }
    return sum;
  };
  double other = 0;
  double at_other = excess(0);
  double last = -at_other;
  double at_last = excess(last);
  for (int pass = 0; pass < 60 && std::abs(at_last) > 1e-10 * last; ++pass) {
    const double next = last - at_last * (last - other) / (at_last - at_other);
    const double at_next = excess(next);
    const bool has_crossed = (at_next > 0) != (at_last > 0);
    other = has_crossed ? last : other;
    at_other = has_crossed ? at_last : 0.5 * at_other;
    last = next;
    at_last = at_next;
  }
  return last + volatiles;
}

/// The random-pore model of a particle.
struct Pores {
  double area = 0;  ///< For each kilogram at the start. Without pores it is 0.
  double first_density = 0;
  double first_void = 0;
  double organic_density = 0;
  double ash_density = 0;
  double ash_mass = 0;

  struct State {
    double voids = 0;
    double area = 0;  ///< For each volume.
    double radius = 0;
    double fuel_share = 1;  ///< Of the mass.
  };

  SELVAGE_FUNCTION State at(double diameter, double organics) const {
    const double volume = std::numbers::pi / 6 * diameter * diameter * diameter;
    const double ash = ash_mass / (ash_density * volume);
    const double solid =
        math::max(ash, math::min(1 - 1e-10, ash + organics / (organic_density * volume)));
    const double first = 1 - first_void;
    const double overlap = math::log(solid / first) / (-math::log(first) * first);
    const double inner =
        first_density * area * solid / first * std::sqrt(math::max(1 - overlap, 0));
    return {1 - solid, inner, -2 * math::log(solid) * solid / inner,
            organics / (organics + ash_mass)};
  }

  /// The inner surface that the oxidiser reaches, over the outer one, by Thiele's modulus.
  SELVAGE_FUNCTION static double reached(const State& state, double diameter, double speed,
                                         double diffusivity, double thermal_speed) {
    if (state.area <= 0 || state.voids <= 0) return 0;
    const double within =
        state.voids / 1.9598 / (1 / (97 * state.radius * thermal_speed) + 1 / diffusivity);
    const double m = 0.5 * diameter * std::sqrt(speed * state.area / within);
    const double share = m < 1e-2 ? 1 - m * m / 15 : 3 / m * (1 / std::tanh(m) - 1 / m);
    return share * diameter * state.area / (6 * (1 - state.voids));
  }
};

struct BurnBySmith {
  static constexpr HeavyKernel on_gpu{};
  CharReaction reactions[most_reactions];
  int count_of_reactions = 0;
  double moles[most_species] = {};  ///< One over each molar mass.
  double carbon_mass = 0;
  double gas_constant = 0;
  double pressure = 0;
  double viscosity = 0;
  double surface_factor = 1;
  double heat_share = 0;
  bool blows_by_volume = false;  ///< Uintah's slip, which adds volatiles in kg/(m^3 s) to a flux.
  Pores pores;
  double least_count = 0;  ///< These three are of the class.
  double unit = 0;
  double size_unit = 1;

  struct Film {
    double density;
    double temperature;
    double molar_mass;
    double reynolds;
    double diameter;
    double particle;  ///< Its temperature.
  };

  SELVAGE_FUNCTION Attack attack(const CharReaction& reaction, const Int3& p,
                                 const PerMaterial<In<double>>& species, const Film& film,
                                 const Pores::State& state) const {
    double others = 1e-30;
    double slowness = 1e-30 * reaction.slowness[reaction.species];
    for (int n = 0; n < species.size(); ++n) {
      const double amount = n == reaction.species ? 0 : species(p, n) * moles[n];
      others += amount;
      slowness += amount * reaction.slowness[n];
    }
    const double warmth = film.temperature / 293;
    const double diffusivity = others / slowness * warmth * std::sqrt(warmth);
    double carbon = reaction.carbon;
    Attack result{.heat = reaction.heat};
    if (reaction.gives_both_oxides) {
      const double r = 28.0 / (200 * 44) * math::exp(9000 / (1.9872036 * film.particle));
      carbon = (r + 1) / (r + 0.5);
      result.heat = (r * heat_to_co2 + heat_to_co) / (1 + r);
    }
    const double concentration = pressure / (gas_constant * film.temperature) *
                                 species(p, reaction.species) * film.molar_mass /
                                 reaction.molar_mass;
    result.supply = carbon_mass * carbon * concentration;
    result.speed = 10 * reaction.factor * math::exp(-reaction.activation / film.particle) *
                   gas_constant * film.particle / (carbon_mass * carbon * 101325);
    const double schmidt = viscosity / (film.density * diffusivity);
    result.transfer =
        (2 + 0.6 * std::sqrt(film.reynolds) * std::cbrt(schmidt)) * diffusivity / film.diameter;
    result.blowing = (pores.area > 0 ? 1 : 0.5) * film.diameter / (diffusivity * film.density);
    const double inner = Pores::reached(state, film.diameter, result.speed, diffusivity,
                                        std::sqrt(film.particle * moles[reaction.species]));
    result.outer = 1 / (1 + inner);
    result.speed *= surface_factor * (1 + inner) * state.fuel_share * (1 - state.voids);
    return result;
  }

  /// `gas` has the kilomoles in a kilogram, the density and the temperature.
  KOKKOS_FUNCTION void operator()(Point p, PerMaterial<In<double>> species,
                                  PerMaterial<In<double>> gas, In<Vec3> gas_velocity,
                                  In<Vec3> velocity, In<double> surface, In<double> count,
                                  In<double> diameter, In<double> temperature, In<double> organics,
                                  In<double> gain, Optional<In<double>> volatiles,
                                  PerMaterial<Out<double>> fields, Out<double> shrinking) const {
    const CharResults results{fields};
    shrinking[p] = 0;
    const double d = diameter[p];
    if (count[p] <= least_count || organics[p] <= 0 || d <= 0) {
      results.set(p, unit, 0, 0, 0, 0);
      return;
    }
    const Film film{gas(p, 1),
                    gas(p, 2),
                    1 / gas(p, 0),
                    slip_speed(gas_velocity[p], velocity[p]) * d * gas(p, 1) / viscosity,
                    d,
                    temperature[p]};
    const Pores::State state = pores.area > 0 ? pores.at(d, organics[p]) : Pores::State{};
    Attack attacks[most_reactions];
    SELVAGE_UNROLL
    for (int n = 0; n < most_reactions; ++n) {
      if (n < count_of_reactions) attacks[n] = attack(reactions[n], p, species, film, state);
    }
    const double area = std::numbers::pi * count[p] * d * d;
    const double released = volatiles.value_or(p, 0.0);
    const double ideal_density = film.molar_mass * pressure / (gas_constant * film.temperature);
    const double total =
        total_flux(attacks, blows_by_volume ? released : released / area, ideal_density);
    const double breathed = film.density * count[p] * d * d / (surface[p] * p.dt());
    Vec3 sums{};  // The mass, its heat in the particle, and its part on the outer surface.
    SELVAGE_UNROLL
    for (int n = 0; n < most_reactions; ++n) {
      const Attack& each = attacks[n];
      if (!(each.supply > 0)) continue;
      const double mass = math::min(area * each.flux(total, ideal_density),
                                    breathed * species(p, reactions[n].species));
      const double heat = 1000 / carbon_mass * each.heat * (1 - (1 - heat_share) * each.outer);
      sums += mass * Vec3{1, heat, each.outer};
    }
    const double by_fuel = math::max(count[p] * organics[p] / p.dt() + gain[p] - released, 0);
    if (sums[0] > by_fuel) sums = sums * (by_fuel / sums[0]);
    results.set(p, unit, sums[0], sums[1], sums[0] / area, 0);
    if (pores.area == 0 || state.fuel_share < 1e-8) return;
    shrinking[p] =
        -2 * count[p] * sums[2] / (pores.organic_density * area * (1 - state.voids) * size_unit);
  }
};

struct Shrink {
  static constexpr HeavyKernel on_gpu{};
  double least_weight;
  double bound;  ///< Scaled.

  KOKKOS_FUNCTION void operator()(Point p, In<double> shrinking, In<double> weight,
                                  In<double> next_weight, In<double> scaled, In<double> carried,
                                  Out<double> rate) const {
    const double to_bound = (next_weight[p] * bound - scaled[p]) / p.dt() - carried[p];
    rate[p] = weight[p] > least_weight ? math::max(shrinking[p], to_bound) : 0;
  }
};

const std::string free_shrinking = ".shrinking";

/// Their places in `gas_species`.
std::vector<int> read_gas_species(const Input& block) {
  std::vector<int> places;
  for (const Input& each : at_least_one(block, "species")) {
    const auto name = each.value<std::string>();
    const auto* const found = std::ranges::find_if(
        gas_species, [&](const GasSpecies& known) { return name == known.name; });
    if (found == gas_species.end()) {
      std::string names;
      for (const GasSpecies& known : gas_species) names += std::string(" ") + known.name;
      each.fail("the diffusivity of '" + name + "' is not known", "Use some of" + names);
    }
    const int place = static_cast<int>(found - gas_species.begin());
    if (std::ranges::count(places, place) > 0) each.fail("it is listed twice", "Remove one");
    places.push_back(place);
  }
  return places;
}

CharReaction read_char_reaction(const Input& block, const std::vector<int>& places) {
  const std::vector<std::string> oxidisers{"O2", "CO2", "H2O"};
  const std::string name = block.choice("oxidizer_name", oxidisers);
  const auto oxidiser = std::ranges::find(oxidisers, name) - oxidisers.begin();
  const auto found = std::ranges::find(places, oxidiser);
  if (found == places.end()) block.fail("'" + name + "' is not listed", "Add a <species> for it");
  CharReaction reaction{static_cast<int>(found - places.begin()),
                        positive(block, "oxidizer_MW"),
                        block.non_negative<double>("pre_exponential_factor"),
                        block.non_negative<double>("activation_energy") / 1.9872036,
                        positive(block, "stoich_coeff_ratio"),
                        -block.get<double>("heat_of_reaction_constant"),
                        block.get("use_co2co", false)};
  for (std::size_t n = 0; n < places.size(); ++n)
    reaction.slowness[n] = 1 / gas_species[places[n]].diffusivities[oxidiser];
  return reaction;
}

Pores read_pores(const Input& block, const Coal& coal) {
  const double room = 1 - coal.void_fraction - coal.density * coal.ash_fraction / coal.ash_density;
  if (room <= 0)
    coal.block.fail("the ash and the voids fill the particle", "Lower the <void_fraction>");
  block.ignore("surface_area_mult_factor", "as in Uintah, only SmithCharConstLv0 takes it");
  return {positive(block, "Sg0", 9.35e5), coal.density, coal.void_fraction,
          coal.density * (1 - coal.ash_fraction) / room, coal.ash_density};
}

}  // namespace

Process smith_char(const Input& model, Classes& classes, Setup& setup) {
  const Coal coal(model);
  const bool has_pores = !classes.of_type("CharOxidationSmith").empty();
  const Input block = coal.block.child(has_pores ? "SmithChar" : "SmithCharConstLv0");
  BurnBySmith law;
  const std::vector<int> places = read_gas_species(block);
  std::vector<std::string> species;
  for (const int place : places) {
    law.moles[species.size()] = 1 / gas_species[place].molar_mass;
    species.push_back(setup.use(gas_species[place].name, block));
  }
  for (const Input& reaction : at_least_one(block, "reaction")) {
    if (law.count_of_reactions == most_reactions)
      reaction.fail("there are too many reactions", "Use at most 3");
    law.reactions[law.count_of_reactions++] = read_char_reaction(reaction, places);
  }
  const auto pressure = setup.mixing.keys.find("Pressure");
  law.carbon_mass = positive(block, "char_MW", 12);
  law.gas_constant = has_pores ? 8314.472 : 8314;
  law.pressure = pressure == setup.mixing.keys.end() ? 101325 : pressure->second;
  law.viscosity = gas_viscosity(setup, model);
  law.heat_share = coal.heat_share;
  law.blows_by_volume = has_pores && classes.as_in_uintah;
  if (has_pores) {
    law.pores = read_pores(block, coal);
  } else {
    law.surface_factor = positive(block, "surface_area_mult_factor", 1);
  }
  const std::vector<std::string> gas{"mixture_molecular_weight", label::density,
                                     label::temperature};
  for (const std::string& each : gas) setup.use(each, model);
  classes.with_role(model, "raw_coal");
  CharResults::offer(classes, setup, label_of(model));
  return [&classes, coal, law, species, gas, label = label_of(model),
          &target = classes.target(model, "char"), volatiles = label_of(classes, {"FOWYDevol"}),
          size = classes.use(setup, model, "size"),
          temperature = classes.use(setup, model, "temperature")](const ClassFields& fields) {
    Stage& stage = fields.stage;
    const int n = fields.n;
    BurnBySmith kernel = law;
    kernel.pores.ash_mass = coal.ash_mass(n);
    kernel.least_count = classes.least_weight * classes.equations[0].scales[n];
    kernel.unit = classes.unit(target, n);
    kernel.size_unit = classes.equations[0].scales[n] * scaling_constant(coal.block, size, n);
    stage.tasks.kernel("burn char", kernel, stage.read_all(species), stage.read_all(gas),
                       stage.read<Vec3>(label::centred_velocity), fields.value<Vec3>(own::velocity),
                       stage.read(own::surface), fields.value(weights), fields.value(size),
                       fields.value(temperature), fields.value(own::organics),
                       fields.value(own::organic_gain), fields.result_of(volatiles, "_gasSource"),
                       computes(CharResults::renew(fields, label)),
                       computes(stage.renew(of_class(free_shrinking, n))));
  };
}

Process shrinkage(const Input& model, Classes& classes, Setup& setup) {
  if (classes.of_type("CharOxidationSmith").empty())
    model.fail("nothing burns the surface away", "Add a CharOxidationSmith model");
  classes.offer(setup, label_of(model));
  return [&classes, coal = Coal(model), label = label_of(model),
          &size = classes.target(model, "size")](const ClassFields& fields) {
    fields.stage.tasks.kernel(
        "shrink",
        Shrink{classes.least_weight, coal.least_diameter(fields.n) / size.scales[fields.n]},
        fields.value(free_shrinking), fields.scaled(weights), fields.value(own::next_weight),
        fields.scaled(size.label), fields.carried(size.label), computes(fields.renew(label)));
  };
}

}  // namespace selvage::components::fire::coal
