// Surfaces of flat triangles.
#pragma once

#include <selvage/geometry.hpp>

#include <cmath>
#include <vector>

namespace selvage::components::bem {

inline double length(const Vec3& a) { return std::sqrt(dot(a, a)); }

struct Triangle {
  std::array<Vec3, 3> corners;

  Vec3 centre() const { return (corners[0] + corners[1] + corners[2]) * (1.0 / 3); }
  /// The normal, as long as the area is large.
  Vec3 vector_area() const { return 0.5 * cross(corners[1] - corners[0], corners[2] - corners[0]); }
  double area() const { return length(vector_area()); }
  double longest_edge() const;
  /// From the centre to the farthest corner.
  double radius() const;
  /// Two triangles whose centres are farther apart than the sum of this need no singular integral.
  double reach() const { return 1.75 * radius(); }
};

using Surface = std::vector<Triangle>;

/// An icosahedron around the origin, with each edge cut into `divisions` and all corners moved onto
/// the sphere. It has 20 divisions^2 triangles.
Surface geodesic_sphere(double radius, int divisions);
/// Of that sphere, without making all of it.
double longest_edge_of_sphere(double radius, int divisions);
double longest_edge_of(const Surface& surface);

}  // namespace selvage::components::bem
