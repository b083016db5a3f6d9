// What absorbs, emits and scatters, for any model of radiation.
#pragma once

#include "arches/models/models.hpp"

namespace selvage::components::fire {

/// In W / (m^2 K^4), as Uintah rounds it.
inline constexpr double stefan_boltzmann_of_arches = 5.67e-8;

/// The labels of the coefficients, which are in 1/m. Each stage renews them before it reads the
/// table.
struct RadiatingMedium {
  /// Absorption by all, and scattering. In intrusions and extra cells it is the wall's emissivity.
  std::string total;
  std::string gas;
  std::vector<std::string> particles;     ///< The absorption of each class,
  std::vector<std::string> temperatures;  ///< and the temperature at which that emits.
  std::optional<std::string> scattering;
};

namespace label {
inline const std::string scattering = "scatkt";
/// The factor g of the phase function 1 + g cos(angle).
inline const std::string asymmetry = "asymmetryParam";
}  // namespace label

/// For the constructor of a <src> of radiation. Finds the input's properties, and adds the model
/// that sums them under the label of the source's <abskt>.
RadiatingMedium radiating_medium(const Input& source, Setup& setup, bool scatters = false);

/// The properties, and the source `do_radiation`.
void add_radiation(Catalogue& catalogue);

}  // namespace selvage::components::fire
