#include "arches/coal/coal.hpp"

#include <cmath>
#include <numbers>

#include "reading.hpp"

namespace selvage::components::fire::coal {
namespace {

Input needed_block(const Input& asker, const std::string& tag) {
  const std::optional<Input> block = asker.root().child("CFD").child("ARCHES").find_child(tag);
  if (!block) asker.fail("this needs <" + tag + ">", "Add that to <ARCHES>");
  return *block;
}

Coal::Analysis read_analysis(const Input& block) {
  const auto share = [&](const char* tag) { return block.non_negative<double>(tag); };
  return {positive(block, "C"), share("H"),    share("O"),   share("N"),
          share("S"),           share("CHAR"), share("ASH"), share("H2O")};
}

/// The share of tar in the volatiles, by the correlation that Uintah uses, at one atmosphere.
double correlated_tar(const Coal::Analysis& coal, double volatiles) {
  const double o = coal.oxygen / coal.carbon * 12.011 / 16;
  const double h = coal.hydrogen / coal.carbon * 12.011 / 1.008;
  const double v = volatiles;
  return (-124.2 + o * (93.5 - 223.9 * o) + h * (284.8 - 107.3 * h) +
          v * (5.48 + 0.014 * v - 5.32 * h)) /
         (-303.8 + o * (1550 - 2460 * o - 462.5 * h) + h * (656.9 - 266.3 * h) +
          v * (15.9 + 0.025 * v + 4.8 * o - 17.8 * h));
}

}  // namespace

int class_count(const Input& asker) {
  const Input block = needed_block(asker, "DQMOM");
  const int count = block.get<int>("number_quad_nodes");
  if (count < 1 || count > most_classes) {
    block.child("number_quad_nodes")
        .fail("there are " + std::to_string(count) + " classes",
              "Use from 1 to " + std::to_string(most_classes));
  }
  return count;
}

std::vector<std::string> of_classes(const std::string& label, int count) {
  std::vector<std::string> labels(count);
  for (int n = 0; n < count; ++n) labels[n] = of_class(label, n);
  return labels;
}

std::optional<std::string> find_role(const Input& asker, const std::string& role) {
  const auto block = asker.root().child("CFD").child("ARCHES").find_child("EulerianParticles");
  if (!block) return std::nullopt;
  std::optional<std::string> found;
  for (const Input& variable : block->child("ParticleVariables").children("variable")) {
    const auto label = variable.get<std::string>("@label");
    const std::string given = variable.choice(
        "@role", {"size", "uvel", "vvel", "wvel", "density", "temperature", "max_temperature",
                  "dTdt", "raw_coal", "char", "enthalpy", "total_number_density"});
    if (given == role && !found) found = label;
  }
  return found;
}

std::string role(const Input& asker, const std::string& name) {
  const std::optional<std::string> label = find_role(asker, name);
  if (!label) {
    asker.fail("this needs the particles' " + name,
               "Give a <variable> of <EulerianParticles> that role");
  }
  return *label;
}

double scaling_constant(const Input& asker, const std::string& label, int n) {
  const Input block = needed_block(asker, "DQMOM");
  std::optional<Input> equation;
  if (label == weights) equation = block.child("Weights");
  for (const Input& each : block.children("Ic")) {
    if (each.get<std::string>("@label") == label) equation = each;
  }
  const auto given = equation ? equation->find<std::vector<double>>("scaling_const") : std::nullopt;
  if (!equation || !given) return 1;
  const int place = given->size() == 1 ? 0 : n;
  if (std::ssize(*given) <= place || (*given)[place] == 0) {
    equation->child("scaling_const")
        .fail("class " + std::to_string(n) + " has no scale", "Give each class one that is not 0");
  }
  return (*given)[place];
}

Coal::Coal(const Input& asker)
    : block(needed_block(asker, "ParticleProperties")),
      diameters(block.get<std::vector<double>>("diameter_distribution")),
      density(positive(block, "density")),
      temperature(positive(block, "temperature")),
      analysis(read_analysis(block.child("ultimate_analysis"))),
      raw_enthalpy(block.get<double>("raw_coal_enthalpy")),
      char_enthalpy(block.get<double>("char_enthalpy")),
      ash_enthalpy(block.get<double>("ash_enthalpy")),
      heat_share(block.non_negative<double>("ksi", 1)),
      ash_density(positive(block, "rho_ash_bulk", 2300)),
      void_fraction(positive(block, "void_fraction", 0.3)),
      hot_yield(positive(block.child("FOWYDevol"), "v_hiT")),
      softening_temperature(block.find<double>("ash_softening_temperature")),
      hemispherical_temperature(block.find<double>("ash_hemispherical_temperature")),
      fluid_temperature(block.find<double>("ash_fluid_temperature")),
      viscosity_factor(block.find<double>("visc_pre_exponential_factor")),
      viscosity_energy(block.find<double>("visc_activation_energy")) {
  supported(block, "@type", {"coal"});
  if (std::ssize(diameters) < class_count(asker) || std::ranges::min(diameters) <= 0) {
    block.child("diameter_distribution")
        .fail("some class has no diameter", "Give each a positive one");
  }
  if (void_fraction >= 1)
    block.child("void_fraction").fail("the particles are all void", "Use less than 1");
  const Analysis& a = analysis;
  const double raw = a.carbon + a.hydrogen + a.oxygen + a.nitrogen + a.sulphur;
  const double dry = raw + a.ash + a.fixed_char;
  raw_fraction = raw / dry;
  char_fraction = a.fixed_char / dry;
  ash_fraction = a.ash / dry;
  atomic_mass =
      raw / (a.carbon / 12 + a.hydrogen + a.nitrogen / 14 + a.oxygen / 16 + a.sulphur / 32);
  tar_fraction = block.non_negative<double>(
      "Tar_fraction", correlated_tar(a, block.non_negative<double>("daf_volatiles_fraction", 0.5)));
}

double Coal::mass(int n) const {
  return density * std::numbers::pi / 6 * std::pow(diameters[n], 3);
}

double Coal::least_diameter(int n) const {
  const double ash = density * ash_fraction / ash_density;
  const double solid = (1 - void_fraction - ash) * (1 - hot_yield) + ash;
  return diameters[n] * std::cbrt(ash / solid);
}

}  // namespace selvage::components::fire::coal
