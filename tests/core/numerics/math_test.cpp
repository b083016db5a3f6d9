#include <selvage/math.hpp>

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

/// The first loop is a vector loop wherever the build has those, and the second cannot be.
template <class Function>
void expect_accurate_and_even(Function function, long double (*exact)(long double), double least,
                              double most) {
  Dice dice(5);
  std::vector<double> inputs(4099);
  for (double& x : inputs) x = least + (most - least) * dice.between(0, 1 << 30) * 0x1p-30;
  std::vector<double> results(inputs.size());
  for (std::size_t n = 0; n < inputs.size(); ++n) results[n] = function(inputs[n]);
  for (std::size_t n = 0; n < inputs.size(); ++n) {
    const volatile double alone = inputs[n];
    ASSERT_EQ(results[n], function(alone)) << alone;
    const double unit = std::nextafter(std::abs(results[n]), INFINITY) - std::abs(results[n]);
    ASSERT_LE(std::abs(results[n] - exact(alone)), 4 * unit) << alone;
  }
}

TEST(Math, IsWithinFourUnitsAndTheSameAtAnyWidth) {
  expect_accurate_and_even([](double x) { return math::exp(x); }, expl, -750, 700);
  expect_accurate_and_even([](double x) { return math::log(x); }, logl, 1e-9, 50);
  expect_accurate_and_even([](double x) { return math::inverse_cube_root(x); },
                           [](long double x) { return 1 / cbrtl(x); }, 1e-9, 50);
  expect_accurate_and_even([](double x) { return math::pow(x, 1.4); },
                           [](long double x) { return powl(x, 1.4); }, 1e-9, 50);
  for (const double most : {4.0, 40.0, 1e15}) {
    expect_accurate_and_even([](double x) { return math::sin(x); }, sinl, -most, most);
    expect_accurate_and_even([](double x) { return math::cos(x); }, cosl, -most, most);
  }
}

[[gnu::noinline]] void turn(const double* __restrict point, double cosine, double sine,
                            double* __restrict turned) {
  turned[0] = point[0] * cosine - point[1] * sine;
  turned[1] = point[1] * cosine + point[0] * sine;
}

TEST(Math, RoundsEachProductOfARotation) {
  Dice dice(6);
  const auto any = [&] { return 1.0 / dice.between(1, 1000); };
  const auto rounded = [](double product) {
    const volatile double stored = product;
    return stored;
  };
  for (int trial = 0; trial < 100; ++trial) {
    const std::array point{any(), any()};
    const double cosine = any();
    const double sine = any();
    std::array<double, 2> turned{};
    turn(point.data(), cosine, sine, turned.data());
    ASSERT_EQ(turned[0], rounded(point[0] * cosine) - rounded(point[1] * sine));
    ASSERT_EQ(turned[1], rounded(point[1] * cosine) + rounded(point[0] * sine));
  }
}

}  // namespace
}  // namespace selvage::test
