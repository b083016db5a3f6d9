// The coal's properties, and the labels of the particles' fields.
//
// Each class n has `w_n` particles in a unit of volume. `NAME_n` is the value of one particle, and
// `NAME_qnn` what is transported: `w_qnn` times that value, over its <scaling_const>.
#pragma once

#include <selvage/input.hpp>

namespace selvage::components::fire::coal {

inline constexpr int most_classes = 8;

/// The <number_quad_nodes>. Without a <DQMOM> it is an error, which `asker` gets.
int class_count(const Input& asker);

inline std::string of_class(const std::string& label, int n) {
  return label + "_" + std::to_string(n);
}
inline std::string transported(const std::string& label, int n) {
  return label + "_qn" + std::to_string(n);
}
/// `of_class` for each.
std::vector<std::string> of_classes(const std::string& label, int count);

/// The label of the weights.
inline const std::string weights = "w";

/// The label of the <variable> of <EulerianParticles> with a role: size, uvel, vvel, wvel, density,
/// temperature, max_temperature, dTdt, raw_coal, char, enthalpy or total_number_density.
std::optional<std::string> find_role(const Input& asker, const std::string& role);
/// It is an error if there is none.
std::string role(const Input& asker, const std::string& name);

/// The <scaling_const> of the weights or of an <Ic>, and 1 for any other label.
double scaling_constant(const Input& asker, const std::string& label, int n);

/// The <ParticleProperties>.
struct Coal {
  explicit Coal(const Input& asker);

  /// Of a particle as it enters. It is dry: its water comes with the gas.
  double mass(int n) const;
  double raw_mass(int n) const { return raw_fraction * mass(n); }
  double ash_mass(int n) const { return ash_fraction * mass(n); }
  /// The diameter of the ash that is left of it.
  double least_diameter(int n) const;

  Input block;
  std::vector<double> diameters;
  double density = 0;
  double temperature = 0;  ///< As it enters.

  /// The <ultimate_analysis>, as given.
  struct Analysis {
    double carbon, hydrogen, oxygen, nitrogen, sulphur, fixed_char, ash, water;
  } analysis{};
  double raw_fraction = 0;  ///< These three are of the dry mass.
  double char_fraction = 0;
  double ash_fraction = 0;
  double atomic_mass = 0;  ///< The mean of the raw coal's, in kg/kmol.

  double raw_enthalpy = 0;  ///< These three are those of formation, in J/kg.
  double char_enthalpy = 0;
  double ash_enthalpy = 0;
  double heat_share = 1;  ///< <ksi>: how much of the heat of the char's reactions a particle takes.
  double ash_density = 0;
  double void_fraction = 0;
  double hot_yield = 0;  ///< <v_hiT>.
  double tar_fraction = 0;

  std::optional<double> softening_temperature;  ///< These five are the ash's.
  std::optional<double> hemispherical_temperature;
  std::optional<double> fluid_temperature;
  std::optional<double> viscosity_factor;
  std::optional<double> viscosity_energy;
};

}  // namespace selvage::components::fire::coal
