// What the input says about a scattering problem.
#pragma once

#include "boundary_elements/settings.hpp"

namespace selvage::components::bem {

/// Directions in one plane through the z axis.
struct Fan {
  std::vector<double> degrees;  ///< From the z axis.
  std::vector<Vec3> directions;

  int size() const { return static_cast<int>(degrees.size()); }
};

struct Settings {
  Body body;
  SolverSettings solver;
  std::vector<double> wavenumbers;  ///< By step.
  Fan incidence;                    ///< Where the waves come from.
  Fan observation;
};

Settings read_settings(const Input& input);

}  // namespace selvage::components::bem
