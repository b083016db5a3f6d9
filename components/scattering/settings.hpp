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
  Surface mesh;
  std::optional<double> sphere_radius;  ///< Unless there is a mesh.
  int divisions = 0;
  std::vector<double> wavenumbers;  ///< By step.
  Fan incidence;                    ///< Where the waves come from.
  Fan observation;
  std::optional<double> tolerance;  ///< Unless the solver is dense.
  int most_tiles = 16;
  int dense_tile = 256;
  int residual_rows = 2000;  ///< 0 for all, whose time grows as the square.

  /// A sphere is made only when it is known to fit into memory.
  Surface surface() const {
    return sphere_radius ? geodesic_sphere(*sphere_radius, divisions) : mesh;
  }
  int triangles() const {
    return sphere_radius ? 20 * divisions * divisions : static_cast<int>(mesh.size());
  }
};

Settings read_settings(const Input& input);

}  // namespace selvage::components::bem
