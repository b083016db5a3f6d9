#include "loadbalancer/loss_limit.hpp"

#include <random>

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

constexpr int checks = 4000;
constexpr int steps = 10;
constexpr double move_seconds = 5;

/// A step takes about 1 on the first partition and `away` on any other, and the forecast always
/// promises a tenth. Returns the run's time over that without a balancer.
double time_with_tempting_moves(double away, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution noise(0.85, 1.15);
  LossLimit limit;
  bool is_away = false;
  double time = 0;
  double unbalanced = 0;
  for (int check = 0; check < checks; ++check) {
    const double first = noise(random);
    unbalanced += first * steps;
    time += first * (is_away ? away : 1) * steps;
    limit.observe(first * (is_away ? away : 1), steps);
    if (is_away ? !limit.calls_for_return() : !limit.allows(0.1, move_seconds)) continue;
    is_away = !is_away;
    limit.spend(move_seconds);
    limit.moved(!is_away);
    time += move_seconds;
  }
  return time / unbalanced;
}

TEST(LossLimit, HoldsWhatBadMovesCostToTwoPercent) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    for (const double away : {1.05, 1.14, 1.5})
      EXPECT_LT(time_with_tempting_moves(away, seed), 1.02) << away;
  }
}

TEST(LossLimit, LetsASmallGainBeTaken) {
  for (unsigned seed = 0; seed < 20; ++seed) EXPECT_LT(time_with_tempting_moves(0.9, seed), 0.92);
}

TEST(LossLimit, LetsALargeGainBeTakenAtOnce) {
  LossLimit limit;
  limit.observe(1, steps);
  EXPECT_FALSE(limit.allows(0.1, move_seconds));
  EXPECT_TRUE(limit.allows(0.2, move_seconds));
}

}  // namespace
}  // namespace selvage::test
