// exp(ikr) / r is split into 1 / r, which is integrated in closed form at least once, and a bounded
// rest, which is left to quadrature.
#include "near_field.hpp"

#include <selvage/math.hpp>

namespace selvage::components::bem {
namespace {

/// The point that gives the other two corners `share` each.
Vec3 point_towards(const Triangle& triangle, int corner, double share) {
  return triangle.centre() * (3 * share) + triangle.corners[corner] * (1 - 3 * share);
}

/// By Radon's rule of seven points, which is exact to degree 5.
double mean_potential(const Triangle& outer, const Triangle& inner) {
  const double root = std::sqrt(15.0);
  double mean = 9.0 / 40 * potential(inner, outer.centre());
  for (const double signed_root : {-root, root}) {
    for (int corner = 0; corner < 3; ++corner) {
      const Vec3 point = point_towards(outer, corner, (6 + signed_root) / 21);
      mean += (155 + signed_root) / 1200 * potential(inner, point);
    }
  }
  return mean;
}

/// The mean of (exp(ikr) - 1) / r, by rules of three points, which are exact to degree 2.
Complex mean_of_rest(const Triangle& outer, const Triangle& inner, double wavenumber) {
  constexpr int pairs = 9;
  std::array<double, pairs> half_phase{};
  for (int pair = 0; pair < pairs; ++pair) {
    const Vec3 apart =
        point_towards(outer, pair / 3, 1.0 / 6) - point_towards(inner, pair % 3, 1.0 / 6);
    half_phase[pair] = wavenumber * length(apart) / 2;
  }
  Complex sum = 0;
  for (const double x : half_phase) {
    const double sine = math::sin(x);
    sum += Complex(-sine, math::cos(x)) * (x > 0 ? sine / x : 1);
  }
  return sum * (wavenumber / pairs);
}

}  // namespace

/// By the divergence theorem, it is a sum over the edges less the height times the solid angle.
double potential(const Triangle& triangle, const Vec3& point) {
  std::array<Vec3, 3> to{};
  std::array<double, 3> distance{};
  for (int n = 0; n < 3; ++n) {
    to[n] = triangle.corners[n] - point;
    distance[n] = length(to[n]);
  }
  const double area = triangle.area();
  const Vec3 normal = triangle.vector_area() * (1 / area);
  double sum = 0;
  double denominator = distance[0] * distance[1] * distance[2];
  for (int a = 0; a < 3; ++a) {
    const int b = (a + 1) % 3;
    const double edge = length(to[b] - to[a]);
    const double detour = distance[a] + distance[b] - edge;
    // On the edge itself, the logarithm is infinite but its factor vanishes faster.
    if (detour > 0)
      sum += dot(normal, cross(to[a], to[b])) / edge * std::log(1 + 2 * edge / detour);
    denominator += dot(to[a], to[b]) * distance[(a + 2) % 3];
  }
  const double height = std::abs(dot(normal, to[0]));
  return sum - height * 2 * std::atan2(2 * area * height, denominator);
}

Complex mean_within(const Triangle& triangle, double wavenumber) {
  std::array<double, 3> edges{};
  for (int n = 0; n < 3; ++n)
    edges[n] = length(triangle.corners[n] - triangle.corners[(n + 1) % 3]);
  const double half_perimeter = (edges[0] + edges[1] + edges[2]) / 2;
  // Heron's formula gives the excess over an edge without cancellation, also for a sliver.
  const double squared_area = std::pow(triangle.area(), 2);
  double mean = 0;
  for (int n = 0; n < 3; ++n) {
    const double others =
        (half_perimeter - edges[(n + 1) % 3]) * (half_perimeter - edges[(n + 2) % 3]);
    const double excess = edges[n] == triangle.longest_edge()
                              ? squared_area / (half_perimeter * others)
                              : half_perimeter - edges[n];
    mean += 4.0 / 3 * std::log(half_perimeter / excess) / edges[n];
  }
  return mean + mean_of_rest(triangle, triangle, wavenumber);
}

Complex mean_between(const Triangle& outer, const Triangle& inner, double wavenumber) {
  return mean_potential(outer, inner) / inner.area() + mean_of_rest(outer, inner, wavenumber);
}

}  // namespace selvage::components::bem
