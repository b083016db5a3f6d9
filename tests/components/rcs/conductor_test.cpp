#include "components/rcs/conductor.hpp"

#include "components/rcs/absorbers.hpp"
#include "components/rcs/ball_tree.hpp"
#include "components/rcs/pair_integrals.hpp"
#include "components/rcs/phasor.hpp"
#include "tests/components/rcs/bodies.hpp"
#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

namespace radar = components::radar;

/// Each triangle has its own vertices, a little off, and faces either way.
bem::Surface as_a_soup(bem::Surface surface) {
  Dice dice(1);
  for (bem::Triangle& triangle : surface) {
    for (Vec3& corner : triangle.corners) corner[dice.between(0, 2)] += 1e-7 * dice.between(-9, 9);
    if (dice.between(0, 1) == 1) std::swap(triangle.corners[0], triangle.corners[1]);
  }
  return surface;
}

TEST(Conductor, WeldsASoupAndTurnsItsFacesOutwards) {
  const radar::Conductor sphere = radar::conductor_of(as_a_soup(bem::geodesic_sphere(1, 3)), true);
  EXPECT_EQ(sphere.mesh.vertices.size(), 92U);
  EXPECT_EQ(sphere.functions.size(), 270U);
  for (const bem::Triangle& face : sphere.mesh.surface())
    EXPECT_GT(dot(face.centre(), face.vector_area()), 0);
  EXPECT_EQ(sphere.is_sealing, std::vector(180, true));
}

TEST(Conductor, TellsAFinFromTheBoxThatItStandsOn) {
  const bem::Surface cube = quartered(sides_of_cube(6));
  const bem::Surface fin = plate({0.5, 0, 1}, {0, 1, 0}, 2, {0, 0, 1}, 1);
  const radar::Conductor body = radar::conductor_of(as_a_soup(joined(cube, fin)), false);
  EXPECT_EQ(body.functions.size(), 72U + 3 + 2);  // The box's, the fin's, and the junction's.
  for (std::size_t n = 0; n < body.is_sealing.size(); ++n) EXPECT_EQ(body.is_sealing[n], n < 48);
  const radar::Conductor open = radar::conductor_of(sides_of_cube(5), false);
  EXPECT_EQ(open.is_sealing, std::vector(10, false));
  EXPECT_TRUE(radar::absorbers_in(open, 1).empty());
}

TEST(Conductor, GradingKeepsEachFaceAndLeavesNoGap) {
  const radar::Conductor cube = radar::conductor_of(quartered(quartered(sides_of_cube(6))), true);
  EXPECT_GT(cube.elements.faces.size(), 2 * cube.mesh.faces.size());
  EXPECT_EQ(2 * cube.functions.size(), 3 * cube.elements.faces.size());
  std::vector<Vec3> areas(cube.mesh.faces.size());
  for (int n = 0; n < std::ssize(cube.parents); ++n)
    areas[cube.parents[n]] = areas[cube.parents[n]] + cube.elements.triangle(n).vector_area();
  for (int n = 0; n < std::ssize(areas); ++n)
    EXPECT_LT(bem::length(areas[n] - cube.mesh.triangle(n).vector_area()), 1e-15);
}

TEST(Conductor, AbsorbersLieOnlyInside) {
  // The thin box has no room, and beyond it lies open space.
  bem::Surface thin = quartered(quartered(quartered(sides_of_cube(6))));
  for (bem::Triangle& triangle : thin) {
    for (Vec3& corner : triangle.corners) corner[2] = 2 + 0.02 * corner[2];
  }
  const bem::Surface dipoles =
      radar::absorbers_in(radar::conductor_of(joined(thin, bem::geodesic_sphere(1, 6)), true), 2);
  EXPECT_GT(dipoles.size(), 10U);
  for (const bem::Triangle& half : dipoles) EXPECT_LT(bem::length(half.centre()), 0.8);
}

TEST(Conductor, NoAbsorberLiesOutsideAWingWhoseSkinsCross) {
  bem::Surface wing = quartered(quartered(quartered(sides_of_cube(6))));
  for (bem::Triangle& triangle : wing) {
    for (Vec3& corner : triangle.corners) corner[2] = 0.02 * (corner[2] - 0.5) * (corner[0] - 0.3);
  }
  const radar::Conductor conductor = radar::conductor_of(wing, true);
  EXPECT_TRUE(mentions(conductor.doubts.at(0), {"pass through each other at (0.3"}));
  EXPECT_TRUE(radar::absorbers_in(conductor, 1.25).empty());
}

TEST(Conductor, ClosesASeamWhoseSidesHaveOtherVerticesAndTellsOfASlot) {
  const bem::Surface left = plate({}, {1, 0, 0}, 2, {0, 1, 0}, 2);
  const auto beside = [&](double gap) {
    return radar::conductor_of(joined(left, plate({1 + gap, 0, 0}, {1, 0, 0}, 1, {0, 1, 0}, 5)),
                               false);
  };
  const radar::Conductor seamless = beside(1e-4);
  EXPECT_EQ(seamless.mesh.rims().size(), 6U + 7);
  EXPECT_TRUE(seamless.doubts.empty());
  EXPECT_TRUE(mentions(beside(0.01).doubts.at(0), {"at (1, 0, 0) is taken for a slot"}));
}

TEST(BallTree, FindsWhatASearchOfAllFinds) {
  Dice dice(2);
  const auto random_ball = [&] {
    return Ball{{0.01 * dice.between(0, 99), 0.01 * dice.between(0, 99), 0.01 * dice.between(0, 9)},
                0.003 * dice.between(0, 30)};
  };
  std::vector<Ball> balls(500);
  std::ranges::generate(balls, random_ball);
  const radar::BallTree tree(balls);
  for (int trial = 0; trial < 50; ++trial) {
    const Ball ball = random_ball();
    std::vector<int> expected;
    for (int n = 0; n < std::ssize(balls); ++n) {
      if (bem::length(balls[n].centre - ball.centre) <= balls[n].radius + ball.radius)
        expected.push_back(n);
    }
    EXPECT_TRUE(std::ranges::is_permutation(tree.meeting(ball), expected));
  }
}

TEST(Phasor, AgreesWithTheLibrary) {
  for (int n = -3000; n < 3000; ++n) {
    const bem::Parts found = radar::phasor(0.173 * n);
    EXPECT_LT(std::abs(Complex(found.real, found.imaginary) - std::polar(1.0, 0.173 * n)), 2e-12);
  }
  EXPECT_DOUBLE_EQ(radar::phasor(1e-5).imaginary, std::sin(1e-5));
}

TEST(ElementMatrix, AgreesWithAFineMidpointRule) {
  const bem::Triangle outer{{{{0, 0, 0}, {0.5, 0, 0}, {0.1, 0.4, 0}}}};
  const bem::Triangle bent{{{{0, 0, 0}, {0.2, -0.2, 0.4}, {0.5, 0, 0}}}};
  const bem::Triangle above{{{{0, 0, 0.1}, {0.4, 0.1, 0.2}, {0, 0.5, 0.1}}}};
  const bem::Triangle far{{{{2, 0, 0.1}, {2.4, 0.1, 0.2}, {2, 0.5, 0.1}}}};
  const auto points_of = [](const bem::Triangle& triangle) {
    return quartered(quartered(quartered(quartered(quartered({triangle})))));
  };
  for (const bem::Triangle& inner : {bent, above, far}) {
    Complex sum = 0;
    const bem::Surface sources = points_of(inner);
    for (const bem::Triangle& x : points_of(outer)) {
      for (const bem::Triangle& y : sources) {
        const double r = bem::length(x.centre() - y.centre());
        sum += std::polar(1 / r, r) *
               dot(x.centre() - outer.corners[1], y.centre() - inner.corners[2]);
        sum -= std::polar(1 / r, r) *
               dot(x.centre() - outer.corners[0], y.centre() - inner.corners[0]);
      }
    }
    // The difference of two entries leaves only the currents' term, which is the smaller.
    const radar::ElementMatrix matrix = radar::element_matrix(outer, inner);
    EXPECT_LT(std::abs((matrix[1][2] - matrix[0][0]) * (4.0 * 1024 * 1024) / sum - 1.0), 1e-3);
  }
}

}  // namespace
}  // namespace selvage::test
