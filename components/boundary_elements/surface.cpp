#include "boundary_elements/surface.hpp"

#include <algorithm>
#include <numbers>

namespace selvage::components::bem {
namespace {

Surface icosahedron() {
  std::vector<Vec3> corners;
  for (const double a : {-1.0, 1.0}) {
    for (const double b : {-std::numbers::phi, std::numbers::phi})
      corners.insert(corners.end(), {{0, a, b}, {a, b, 0}, {b, 0, a}});
  }
  // An edge is 2 long, and any other chord over 3.
  const auto is_edge = [](const Vec3& a, const Vec3& b) { return length(a - b) < 3; };
  Surface faces;
  for (auto a = corners.begin(); a != corners.end(); ++a) {
    for (auto b = a + 1; b != corners.end(); ++b) {
      for (auto c = b + 1; c != corners.end(); ++c) {
        if (is_edge(*a, *b) && is_edge(*b, *c) && is_edge(*c, *a)) faces.push_back({{*a, *b, *c}});
      }
    }
  }
  return faces;
}

void add_divided(const Triangle& face, double radius, int divisions, Surface& surface) {
  const auto corner = [&](int i, int j) {
    const Vec3 flat =
        face.corners[0] * (divisions - i - j) + face.corners[1] * i + face.corners[2] * j;
    return flat * (radius / length(flat));
  };
  for (int i = 0; i < divisions; ++i) {
    for (int j = 0; i + j < divisions; ++j) {
      surface.push_back({{corner(i, j), corner(i + 1, j), corner(i, j + 1)}});
      if (i + j + 1 < divisions)
        surface.push_back({{corner(i + 1, j), corner(i + 1, j + 1), corner(i, j + 1)}});
    }
  }
}

}  // namespace

double Triangle::longest_edge() const {
  return std::max({length(corners[0] - corners[1]), length(corners[1] - corners[2]),
                   length(corners[2] - corners[0])});
}

double Triangle::radius() const {
  const Vec3 middle = centre();
  return std::max(
      {length(corners[0] - middle), length(corners[1] - middle), length(corners[2] - middle)});
}

Surface geodesic_sphere(double radius, int divisions) {
  Surface surface;
  surface.reserve(std::size_t{20} * divisions * divisions);
  for (const Triangle& face : icosahedron()) add_divided(face, radius, divisions, surface);
  return surface;
}

double longest_edge_of_sphere(double radius, int divisions) {
  Surface face;
  add_divided(icosahedron().front(), radius, divisions, face);
  return longest_edge_of(face);
}

double longest_edge_of(const Surface& surface) {
  double longest = 0;
  for (const Triangle& each : surface) longest = std::max(longest, each.longest_edge());
  return longest;
}

}  // namespace selvage::components::bem
