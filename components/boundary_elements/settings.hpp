// What the input says about the body and the solver.
#pragma once

#include <selvage/input.hpp>

#include "boundary_elements/surface.hpp"

namespace selvage::components::bem {

int count_up_to(int most, const Input& input, const char* name, int fallback);
/// In degrees.
double read_angle(const Input& input, const char* name, double fallback);

struct Body {
  Surface mesh;
  std::optional<double> sphere_radius;  ///< Unless there is a mesh.
  int divisions = 0;

  /// A sphere is made only when it is known to fit into memory.
  Surface surface() const {
    return sphere_radius ? geodesic_sphere(*sphere_radius, divisions) : mesh;
  }
  int triangles() const {
    return sphere_radius ? 20 * divisions * divisions : static_cast<int>(mesh.size());
  }
  double area() const;
};
Body read_body(const Input& input);

struct SolverSettings {
  enum class Method : std::uint8_t { compressed, hierarchical, block_low_rank, dense };
  Method method = Method::compressed;
  double tolerance = 1e-4;
  double hierarchical_share = 1;  ///< Of the tolerance, for that method's repeated truncations.
  std::optional<int> most_tiles;
  int dense_tile = 256;
  int residual_rows = 2000;  ///< 0 for all, whose time grows as the square.

  double hierarchical_tolerance() const;
};
SolverSettings read_solver(const Input& input);

/// Refuses a system, or `sides` right-hand sides, that would have too many matrix tiles.
void check_tiles(const Input& input, const SolverSettings& solver, int unknowns, int sides);

}  // namespace selvage::components::bem
