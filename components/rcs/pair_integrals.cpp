#include "rcs/pair_integrals.hpp"

#include "boundary_elements/integrals.hpp"
#include "rcs/phasor.hpp"

namespace selvage::components::radar {
namespace {

using bem::Triangle;

/// The means of a real kernel times 1, u, v and u.v, where u and v are the two points' offsets
/// from their triangles' centres.
struct Moments {
  double plain = 0;
  Vec3 outer{};
  Vec3 inner{};
  double both = 0;

  /// With the means over v of the kernel, and of the kernel times v.
  void add(double weight, const Vec3& u, double kernel, const Vec3& times_v) {
    plain += weight * kernel;
    outer = outer + u * (weight * kernel);
    inner = inner + times_v * weight;
    both += weight * dot(u, times_v);
  }
  /// With the centres' offsets from the two corners.
  double entry(const Vec3& a, const Vec3& b) const {
    return (dot(a, b) * plain + dot(b, outer) + dot(a, inner) + both) / 4 - plain;
  }
};

template <class Rule, class Kernel>
Moments by_quadrature(const Triangle& outer, const Triangle& inner, const Rule& rule,
                      const Kernel& kernel) {
  const auto sources = rule(inner);
  const Vec3 outer_centre = outer.centre();
  const Vec3 inner_centre = inner.centre();
  Moments moments;
  for (const auto& [x, outer_weight] : rule(outer)) {
    double sum = 0;
    Vec3 times_v{};
    for (const auto& [y, weight] : sources) {
      const double value = weight * kernel(bem::length(x - y));
      sum += value;
      times_v = times_v + (y - inner_centre) * value;
    }
    moments.add(outer_weight, x - outer_centre, sum, times_v);
  }
  return moments;
}

void add_static_part(std::span<const bem::QuadraturePoint> points, const Triangle& outer,
                     const Triangle& inner, Moments& moments) {
  const double area = inner.area();
  for (const auto& [x, weight] : points) {
    const auto [scalar, moment] = bem::potentials(inner, x);
    moments.add(weight / area, x - outer.centre(), scalar, moment + (x - inner.centre()) * scalar);
  }
}

Moments real_part(const Triangle& outer, const Triangle& inner) {
  const double apart = bem::length(outer.centre() - inner.centre());
  if (apart > outer.reach() + inner.reach())
    return by_quadrature(outer, inner, bem::three_points,
                         [](double r) { return phasor(r).real / r; });
  const auto bounded_rest = [](double r) {
    const double sine = phasor(r / 2).imaginary;
    return r > 0 ? -2 * sine * sine / r : 0;
  };
  Moments moments = by_quadrature(outer, inner, bem::seven_points, bounded_rest);
  if (apart < 1.01 * (outer.radius() + inner.radius())) {  // They may touch.
    add_static_part(bem::crowded_points(outer), outer, inner, moments);
  } else {
    add_static_part(bem::seven_points(outer), outer, inner, moments);
  }
  return moments;
}

}  // namespace

ElementMatrix element_matrix(const Triangle& outer, const Triangle& inner) {
  const Moments real = real_part(outer, inner);
  // With one rule for all pairs and for the waves, the power that is taken is exactly that
  // radiated.
  const Moments imaginary = by_quadrature(outer, inner, bem::three_points, [](double r) {
    return r > 0 ? phasor(r).imaginary / r : 1;
  });
  ElementMatrix matrix;
  for (int p = 0; p < 3; ++p) {
    for (int q = 0; q < 3; ++q) {
      const Vec3 a = outer.centre() - outer.corners[p];
      const Vec3 b = inner.centre() - inner.corners[q];
      matrix[p][q] = {real.entry(a, b), imaginary.entry(a, b)};
    }
  }
  return matrix;
}

}  // namespace selvage::components::radar
