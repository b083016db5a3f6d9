// Integrals over one triangle.
#pragma once

#include "boundary_elements/surface.hpp"

namespace selvage::components::bem {

/// Of 1 / r and of (y - point) / r over the triangle's y, where r = |y - point|. In closed form.
struct Potentials {
  double scalar;
  Vec3 moment;
};
Potentials potentials(const Triangle& triangle, const Vec3& point);

/// The weights of a rule add up to 1.
struct QuadraturePoint {
  Vec3 place;
  double weight;
};
/// Exact to degree 2.
std::array<QuadraturePoint, 3> three_points(const Triangle& triangle);
/// Radon's rule, which is exact to degree 5.
std::array<QuadraturePoint, 7> seven_points(const Triangle& triangle);
/// Crowded towards the edges, along which the potential of a neighbour has no finite slope.
std::array<QuadraturePoint, 49> crowded_points(const Triangle& triangle);

}  // namespace selvage::components::bem
