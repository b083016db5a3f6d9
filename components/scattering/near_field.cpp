// exp(ikr) / r is split into 1 / r, which is integrated in closed form at least once, and a bounded
// rest, which is left to quadrature.
#include "near_field.hpp"

#include <selvage/math.hpp>

#include "boundary_elements/integrals.hpp"

namespace selvage::components::bem {
namespace {

double mean_potential(const Triangle& outer, const Triangle& inner) {
  double mean = 0;
  for (const auto& [place, weight] : seven_points(outer))
    mean += weight * potentials(inner, place).scalar;
  return mean;
}

/// The mean of (exp(ikr) - 1) / r, by rules of three points, which are exact to degree 2.
Complex mean_of_rest(const Triangle& outer, const Triangle& inner, double wavenumber) {
  constexpr int pairs = 9;
  std::array<double, pairs> half_phase{};
  const auto from = three_points(outer);
  const auto to = three_points(inner);
  for (int pair = 0; pair < pairs; ++pair)
    half_phase[pair] = wavenumber * length(from[pair / 3].place - to[pair % 3].place) / 2;
  Complex sum = 0;
  for (const double x : half_phase) {
    const double sine = math::sin(x);
    sum += Complex(-sine, math::cos(x)) * (x > 0 ? sine / x : 1);
  }
  return sum * (wavenumber / pairs);
}

}  // namespace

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
