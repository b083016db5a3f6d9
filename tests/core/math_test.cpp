#include <selvage/math.hpp>

#include "checks.hpp"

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
  for (const double most : {4.0, 40.0, 1e15}) {
    expect_accurate_and_even([](double x) { return math::sin(x); }, sinl, -most, most);
    expect_accurate_and_even([](double x) { return math::cos(x); }, cosl, -most, most);
  }
}

}  // namespace
}  // namespace selvage::test
