#include "components/boundary_elements/integrals.hpp"

#include "tests/components/boundary_elements/meshes.hpp"
#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

TEST(TriangleIntegrals, HaveThePotentialsThatQuadratureGives) {
  const bem::Triangle triangle{{{{0, 0, 0}, {2, 0.2, 0.1}, {0.3, 1, -0.4}}}};
  bem::Surface parts{triangle};
  for (int n = 0; n < 6; ++n) parts = quartered(parts);
  for (const Vec3& point : {Vec3{0.7, 0.5, 0.3}, Vec3{-1, -0.1, -0.05}, Vec3{3, 2, -1}}) {
    bem::Potentials sum{};
    for (const bem::Triangle& part : parts) {
      const double weight = part.area() / bem::length(part.centre() - point);
      sum = {sum.scalar + weight, sum.moment + (part.centre() - point) * weight};
    }
    const bem::Potentials exact = bem::potentials(triangle, point);
    EXPECT_NEAR(exact.scalar / sum.scalar, 1, 1e-4);
    EXPECT_LT(bem::length(exact.moment - sum.moment), 1e-4);
  }
}

TEST(TriangleIntegrals, CrowdedPointsFollowThePotentialOfATriangleThatTouches) {
  const bem::Surface square = sides_of_cube(1);
  double sum = 0;
  for (const bem::Triangle& outer : square) {
    for (const auto& [place, weight] : bem::crowded_points(outer)) {
      for (const bem::Triangle& inner : square)
        sum += outer.area() * weight * bem::potentials(inner, place).scalar;
    }
  }
  EXPECT_NEAR(sum / (4 * std::asinh(1.0) - 4.0 / 3 * (std::sqrt(2.0) - 1)), 1, 5e-5);
}

}  // namespace
}  // namespace selvage::test
