// What the input says about a scattering problem.
#pragma once

#include <selvage/input.hpp>

#include "surface.hpp"

namespace selvage::components::bem {

/// Directions in one plane through the z axis.
struct Fan {
  std::vector<double> degrees;  ///< From the z axis.
  std::vector<Vec3> directions;

  int size() const { return static_cast<int>(degrees.size()); }
};

struct Settings {
  Surface surface;
  std::optional<double> sphere_radius;  ///< Unless the surface is from a file.
  std::vector<double> wavenumbers;      ///< By step.
  Fan incidence;                        ///< Where the waves come from.
  Fan observation;
  std::optional<double> tolerance;  ///< Unless the solver is dense.
  int most_tiles = 16;
  int dense_tile = 256;
  int residual_rows = 2000;  ///< 0 for all, whose time grows as the square.
};

Settings read_settings(const Input& input);

}  // namespace selvage::components::bem
