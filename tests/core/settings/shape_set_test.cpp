#include <selvage/shapes.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test::shape_sets {
namespace {

/// It counts how often it is asked.
Shape counting_ball(Vec3 centre, double radius, int& questions) {
  const auto depth = [=, &questions](Vec3 point) {
    ++questions;
    return radius - std::sqrt(dot(point - centre, point - centre));
  };
  return {centre - Vec3::filled(radius), centre + Vec3::filled(radius),
          [=](Vec3 point) { return depth(point) >= 0; }, depth};
}

TEST(ShapeSet, AnswersAsAllItsShapesDoButAsksFew) {
  Dice dice(3);
  const auto share = [&] { return (dice.between(0, 9999) + 0.5) / 10000; };
  int questions = 0;
  std::vector<Shape> shapes;
  while (shapes.size() < 1000) {
    shapes.push_back(counting_ball({share(), share(), share()}, 0.08 * share(), questions));
  }
  const ShapeSet set(shapes);
  int asked_by_set = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const Vec3 point{1.2 * share(), share(), share()};
    double deepest = -HUGE_VAL;
    std::vector<int> near;
    for (int n = 0; n < std::ssize(shapes); ++n) {
      deepest = std::max(deepest, shapes[n].depth(point));
      bool meets = true;
      for (int axis = 0; axis < 3; ++axis) {
        meets &=
            shapes[n].lower()[axis] <= point[axis] + 0.1 && shapes[n].upper()[axis] >= point[axis];
      }
      if (meets) near.push_back(n);
    }
    questions = 0;
    ASSERT_EQ(set.depth(point), deepest);
    ASSERT_EQ(set.contains(point), deepest >= 0);
    ASSERT_EQ(set.near(point, point + Vec3::filled(0.1)), near);
    asked_by_set += questions;
  }
  EXPECT_LT(asked_by_set, 100 * 20);
  EXPECT_FALSE(ShapeSet({}).contains({}));
}

TEST(ShapeSet, ASeedIsFoundOnAHugeGridWithFewQuestions) {
  const Grid grid{{}, Vec3::filled(1e-4), {{}, Int3::filled(10000)}};
  const Document document = document_of("");
  int questions = 0;
  counting_ball({0.7, 0.6, 0.5}, 0.2, questions)
      .require_seed(grid, {2, 2, 2}, document.root(), "it");
  const Shape speck = counting_ball({0.7, 0.6, 0.5}, 4e-5, questions);
  EXPECT_TRUE(refuses([&] { speck.require_seed(grid, {2, 2, 2}, document.root(), "the speck"); },
                      {"the speck gets no particle"}));
  EXPECT_LT(questions, 2000);
}

}  // namespace
}  // namespace selvage::test::shape_sets
