#include "arches/walls/ash.hpp"

#include <numeric>

namespace selvage::components::fire::wall {
namespace {

enum Oxide : std::uint8_t { silica, alumina, lime, iron_oxide, soda, baria, titania, magnesia };

Emissivity::Kind read_kind(const Input& block) {
  const std::vector<std::string> names{"constant", "dynamic", "pokluda", "pokludaVisc",
                                       "pokludaNP"};
  const auto found =
      std::ranges::find(names, block.choice("emissivity_model_type", names, names[0]));
  return static_cast<Emissivity::Kind>(found - names.begin());
}

AshFit read_fit(const Input& block, Emissivity::Kind kind) {
  std::vector<std::string> names;
  for (const auto& each : ash_fits(kind)) names.push_back(each.first);
  const auto found = std::ranges::find(names, block.choice("coal_name", names));
  return ash_fits(kind).at(found - names.begin()).second;
}

}  // namespace

Composition read_composition(const Input& block, const char* tag) {
  const std::vector<double> given = block.find<std::vector<double>>(tag).value_or(
      std::vector{39.36, 25.49, 7.89, 10.12, 2.46, 0.0, 1.09, 4.10});
  if (given.size() != 8 || std::ranges::min(given) < 0 || !(given[alumina] > 0)) {
    block.child(tag).fail("this is not the composition of an ash",
                          "Give the masses of SiO2, Al2O3, CaO, Fe2O3, Na2O, BaO, TiO2 and MgO: "
                          "none below 0, and some Al2O3");
  }
  Composition fractions{};
  const double total = std::accumulate(given.begin(), given.end(), 0.0);
  std::ranges::transform(given, fractions.begin(), [total](double mass) { return mass / total; });
  return fractions;
}

Viscosity Viscosity::given(const coal::Coal& coal, const Input& asker) {
  const double factor = coal.viscosity_factor.value_or(0);
  const double energy = coal.viscosity_energy.value_or(0);
  if (factor <= 0 || energy <= 0) {
    asker.fail("this needs the viscosity of the ash",
               "Give <ParticleProperties> a positive <visc_pre_exponential_factor> and "
               "<visc_activation_energy>");
  }
  return {std::log(factor), energy};
}

Viscosity Viscosity::of(const Composition& ash) {
  const Composition molar_masses{60.08, 101.96, 56.0774, 159.69, 61.9789, 153.33, 79.866, 40.3044};
  Composition moles{};
  std::ranges::transform(ash, molar_masses, moles.begin(), std::divides{});
  const double modifiers = moles[lime] + moles[magnesia] + moles[soda] + 2 * moles[titania];
  const double a = modifiers / (modifiers + moles[alumina]);
  const double x = moles[silica] / std::accumulate(moles.begin(), moles.end(), 0.0);
  double energy = 0;
  for (const Vec3& c : {Vec3{60.7619, -153.9276, 211.1616}, Vec3{-40.9429, 234.0486, -300.04},
                        Vec3{30.481, -117.1505, 129.9978}, Vec3{13.8, 39.9355, -44.049}})
    energy = energy * x + c[0] + a * (c[1] + a * c[2]);
  return {-0.2693 * energy - 11.6725, energy};
}

Conductivity Conductivity::porous(const Composition& ash, double porosity, double melting) {
  // Uintah's fits to the conductivities of the pure oxides.
  const std::map<Oxide, std::array<double, 5>> oxides{
      {silica, {25.11097, -7.293704e-2, 9.210643e-5, -5.005416e-8, 9.748495e-12}},
      {alumina, {26.56406, -5.013363e-2, 4.798874e-5, -2.274117e-8, 4.353314e-12}},
      {iron_oxide, {27.38097, -9.707191e-2, 1.303015e-4, -6.99833e-8, 1.467744e-11}},
      {lime, {17.9954, -2.807481e-2, 2.769034e-5, -1.244762e-8, 2.104583e-12}},
      {magnesia, {83.20303, -1.780395e-1, 1.598474e-4, -6.622821e-8, 1.072425e-11}},
      {soda, {30.3673, -6.10737e-2, 6.65477e-5, -3.40088e-8, 6.17558e-12}}};
  Conductivity layer{.is_constant = false, .porosity = porosity, .melting = melting};
  layer.contact = porosity >= 0.3 ? 1.5266 * std::pow(1 - porosity, 8.7381)
                                  : 0.7079 * std::pow(1 - porosity, 6.3051);
  const double known = 1 - ash[baria] - ash[titania];
  for (const auto& [oxide, terms] : oxides) {
    for (int n = 0; n < 5; ++n) layer.solid[n] += ash[oxide] / known * terms[n];
  }
  return layer;
}

Emissivity Emissivity::read(const Input& block, const coal::Coal& coal, double melting) {
  Emissivity model;
  model.kind = read_kind(block);
  model.melting = melting;
  if (model.kind == Kind::constant) {
    block.ignore("coal_name", "the emissivity is constant");
  } else {
    model.fit = read_fit(block, model.kind);
  }
  if (model.kind == Kind::frenkel) {
    model.frenkel_constant = positive(block, "frenkel_constant", 1.225);
  } else {
    block.ignore("frenkel_constant", "only the emissivity model 'dynamic' takes it");
  }
  if (model.kind == Kind::pokluda) {
    model.further_necks = std::cbrt(positive(block, "coordination_number", 2)) - std::cbrt(2.0);
    model.least_diameter = coal.least_diameter(0);
    for (int n = 1; n < coal::class_count(block); ++n)
      model.least_diameter = std::min(model.least_diameter, coal.least_diameter(n));
  } else {
    block.ignore("coordination_number", "only the emissivity model 'pokluda' takes it");
  }
  if (model.kind == Kind::by_class || model.kind == Kind::in_stages)
    model.viscosity = Viscosity::given(coal, block);
  return model;
}

}  // namespace selvage::components::fire::wall
