#include "boundary_elements/integrals.hpp"

#include <algorithm>

namespace selvage::components::bem {
namespace {

/// The point that gives the other two corners `share` each.
Vec3 point_towards(const Triangle& triangle, int corner, double share) {
  return triangle.centre() * (3 * share) + triangle.corners[corner] * (1 - 3 * share);
}

}  // namespace

/// By the divergence theorem, both are sums over the edges, with a term in the solid angle.
Potentials potentials(const Triangle& triangle, const Vec3& point) {
  std::array<Vec3, 3> to{};
  std::array<double, 3> distance{};
  for (int n = 0; n < 3; ++n) {
    to[n] = triangle.corners[n] - point;
    distance[n] = length(to[n]);
  }
  const double area = triangle.area();
  const Vec3 normal = triangle.vector_area() * (1 / area);
  const double depth = dot(normal, to[0]);
  Potentials sum{};
  double denominator = distance[0] * distance[1] * distance[2];
  for (int a = 0; a < 3; ++a) {
    const int b = (a + 1) % 3;
    const double edge = length(to[b] - to[a]);
    const Vec3 along = (to[b] - to[a]) * (1 / edge);
    const Vec3 outward = cross(along, normal);
    const double inside = dot(outward, to[a]);
    const double detour = distance[a] + distance[b] - edge;
    // On the edge itself, the logarithm is infinite but its factors vanish faster.
    const double logarithm = detour > 0 ? std::log(1 + 2 * edge / detour) : 0;
    sum.scalar += inside * logarithm;
    const double ends = dot(along, to[b]) * distance[b] - dot(along, to[a]) * distance[a];
    sum.moment =
        sum.moment + outward * (((inside * inside + depth * depth) * logarithm + ends) / 2);
    denominator += dot(to[a], to[b]) * distance[(a + 2) % 3];
  }
  const double height = std::abs(depth);
  sum.scalar -= height * 2 * std::atan2(2 * area * height, denominator);
  sum.moment = sum.moment + normal * (depth * sum.scalar);
  return sum;
}

std::array<QuadraturePoint, 3> three_points(const Triangle& triangle) {
  std::array<QuadraturePoint, 3> points{};
  for (int corner = 0; corner < 3; ++corner)
    points[corner] = {point_towards(triangle, corner, 1.0 / 6), 1.0 / 3};
  return points;
}

std::array<QuadraturePoint, 7> seven_points(const Triangle& triangle) {
  const double root = std::sqrt(15.0);
  std::array<QuadraturePoint, 7> points{{{triangle.centre(), 9.0 / 40}}};
  int count = 1;
  for (const double signed_root : {-root, root}) {
    for (int corner = 0; corner < 3; ++corner) {
      points[count++] = {point_towards(triangle, corner, (6 + signed_root) / 21),
                         (155 + signed_root) / 1200};
    }
  }
  return points;
}

/// Gauss's rule on a square that is collapsed to the triangle, after the substitution t^2 (3 - 2t).
std::array<QuadraturePoint, 49> crowded_points(const Triangle& triangle) {
  constexpr int order = 7;
  constexpr std::array nodes{0.0, 0.4058451513773972, 0.7415311855993945, 0.9491079123427585};
  constexpr std::array weights{0.4179591836734694, 0.3818300505051189, 0.2797053914892767,
                               0.1294849661688697};
  std::array<std::pair<double, double>, order> line{};
  for (int n = 0; n < order; ++n) {
    const int from_middle = std::abs(n - order / 2);
    const double t = (1 + (n < order / 2 ? -1 : 1) * nodes[from_middle]) / 2;
    line[n] = {t * t * (3 - 2 * t), 3 * t * (1 - t) * weights[from_middle]};
  }
  // The longest edge is the base, so that the rule does not depend on the order of the corners.
  const auto& corners = triangle.corners;
  const auto opposite = [&](int n) { return length(corners[(n + 1) % 3] - corners[(n + 2) % 3]); };
  const int apex = std::ranges::max({0, 1, 2}, {}, opposite);
  const Vec3 left = corners[(apex + 1) % 3] - corners[apex];
  const Vec3 right = corners[(apex + 2) % 3] - corners[apex];
  std::array<QuadraturePoint, 49> points{};
  int count = 0;
  for (const auto& [down, down_weight] : line) {
    for (const auto& [across, across_weight] : line) {
      points[count++] = {corners[apex] + (left * (1 - across) + right * across) * down,
                         2 * down * down_weight * across_weight};
    }
  }
  return points;
}

}  // namespace selvage::components::bem
