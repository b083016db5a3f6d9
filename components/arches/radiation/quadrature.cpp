#include "arches/radiation/quadrature.hpp"

#include <map>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

#include "reading.hpp"

namespace selvage::components::fire::optics {
namespace {

constexpr double octant_angle = std::numbers::pi / 2;

/// A set that no exchange of the axes changes. Its least cosine fixes all the others.
struct LevelSymmetric {
  double least_cosine;
  /// For each class of directions, in the order of their sorted levels. Only their ratios count.
  std::vector<double> weights;
};

/// The sets of Lathrop and Carlson. Those of order 4 to 8 have exact half moments.
const std::map<int, LevelSymmetric>& level_symmetric_sets() {
  static const std::map<int, LevelSymmetric> sets{
      {2, {std::numbers::inv_sqrt3, {1}}},
      {4, {0.2958759, {1}}},
      {6, {0.1838670, {0.1609517, 0.3626469}}},
      {8, {0.1422555, {0.1712359, 0.0992284, 0.4617179}}},
      {16,
       {0.1389568,
        {0.0489872, 0.0413296, 0.0212326, 0.0256207, 0.0360486, 0.0144589, 0.0344958, 0.0085179}}}};
  return sets;
}

Quadrature level_symmetric(int order, const LevelSymmetric& set) {
  const int levels = order / 2;
  const double least = set.least_cosine * set.least_cosine;
  const auto cosine = [&](int level) {
    return std::sqrt(least + level * (1 - 3 * least) / std::max(levels - 1, 1));
  };
  std::map<std::array<int, 3>, std::vector<int>> classes;
  Quadrature quadrature;
  for (int z = 0; z < levels; ++z) {
    for (int y = 0; y + z < levels; ++y) {
      std::array<int, 3> own{levels - 1 - y - z, y, z};
      quadrature.cosines[quadrature.count] = {cosine(own[0]), cosine(y), cosine(z)};
      std::ranges::sort(own);
      classes[own].push_back(quadrature.count++);
    }
  }
  auto weight = set.weights.begin();
  for (const auto& entry : classes) {
    for (const int direction : entry.second) quadrature.weights[direction] = *weight;
    ++weight;
  }
  const std::span weights(quadrature.weights, quadrature.count);
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& each : weights) each *= octant_angle / sum;
  return quadrature;
}

struct GaussPoint {
  double node;
  double weight;
};

/// Counted from the greatest node, which Newton's method finds as a root of Legendre's polynomial.
GaussPoint gauss_point(int order, int number) {
  double x = std::cos(std::numbers::pi * (number + 0.75) / (order + 0.5));
  double slope = 1;
  for (int iteration = 0; iteration < 10; ++iteration) {
    double value = 1;
    double lower = 0;
    for (int n = 1; n <= order; ++n)
      lower = std::exchange(value, ((2 * n - 1) * x * value - (n - 1) * lower) / n);
    slope = order * (lower - x * value) / (1 - x * x);
    x -= value / slope;
  }
  return {x, 2 / ((1 - x * x) * slope * slope)};
}

/// Rings around z at Gauss's nodes. The n-th from the pole has n directions, evenly spaced.
Quadrature legendre_chebyshev(int order) {
  Quadrature quadrature;
  for (int ring = 1; ring <= order / 2; ++ring) {
    const auto [height, weight] = gauss_point(order, ring - 1);
    const double radius = std::sqrt(1 - height * height);
    for (int n = 0; n < ring; ++n) {
      const double azimuth = octant_angle * (n + 0.5) / ring;
      quadrature.cosines[quadrature.count] = {radius * std::cos(azimuth),
                                              radius * std::sin(azimuth), height};
      quadrature.weights[quadrature.count++] = octant_angle * weight / ring;
    }
  }
  return quadrature;
}

}  // namespace

Vec3 Quadrature::half_moments() const {
  Vec3 moments{};
  for (int n = 0; n < count; ++n) moments += 4 * weights[n] * cosines[n];
  return moments;
}

Quadrature read_quadrature(const Input& block) {
  const int order = block.get("ordinates", 2);
  if (supported(block, "QuadratureSet", {"LevelSymmetric", "LegendreChebyshev"}) ==
      "LevelSymmetric") {
    const auto set = level_symmetric_sets().find(order);
    if (set == level_symmetric_sets().end()) {
      block.child("ordinates")
          .fail("LevelSymmetric has no set of this order",
                "Use 2, 4, 6, 8 or 16, or the <QuadratureSet> LegendreChebyshev");
    }
    return level_symmetric(order, set->second);
  }
  if (order < 2 || order % 2 != 0 || order > Quadrature::highest_order) {
    block.child("ordinates")
        .fail("LegendreChebyshev has no set of this order",
              "Use an even number from 2 to " + std::to_string(Quadrature::highest_order));
  }
  return legendre_chebyshev(order);
}

}  // namespace selvage::components::fire::optics
