#include "loadbalancer/forecast.hpp"

#include <cmath>
#include <numeric>

#include "loadbalancer/cost_fit.hpp"
#include "loadbalancer/partition.hpp"
#include "loadbalancer/rebalance_criterion.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

using Forecaster = BalanceRules::Forecaster;
constexpr std::array measuring{Forecaster::least_squares, Forecaster::memory, Forecaster::kalman};

TEST(CostFit, FindsThePricesOfAnExactModel) {
  Dice dice(1);
  CostFit fit;
  for (int patch = 0; patch < 50; ++patch) {
    const double cells = dice.between(100, 900);
    const double work = dice.between(0, 5000);
    fit.add(cells, work, 7 + 2 * cells + 0.25 * work);
  }
  const CostFit::Terms prices = fit.prices();
  EXPECT_NEAR(prices[0], 7, 1e-7);
  EXPECT_NEAR(prices[1], 2, 1e-9);
  EXPECT_NEAR(prices[2], 0.25, 1e-9);
}

TEST(CostFit, CopesWithEqualPatchesAndHasNoNegativePrice) {
  CostFit fit;
  for (const double work : {1, 2, 3}) fit.add(512, work, 10 - work);
  const CostFit::Terms prices = fit.prices();
  EXPECT_NEAR(prices[0] + 512 * prices[1], 8, 1e-9);
  EXPECT_EQ(prices[2], 0);
  EXPECT_EQ(CostFit().prices(), CostFit::Terms{});
}

std::vector<Reading> one_patch(double seconds) { return {{static_cast<float>(seconds), 1, 0, 0}}; }

TEST(Forecast, MemoryFadesByTheStep) {
  Forecast forecast({.forecaster = Forecaster::memory, .memory_steps = 3}, {1}, false);
  forecast.observe(one_patch(16), 5);
  EXPECT_FLOAT_EQ(forecast.costs()[0], 16);
  forecast.observe(one_patch(8), 3);
  EXPECT_FLOAT_EQ(forecast.costs()[0], 9);  // Each step keeps a half.
}

TEST(Forecast, RemembersThePatchesThatARegridKeeps) {
  Forecast forecast({.forecaster = Forecaster::memory, .memory_steps = 3}, {1}, false);
  forecast.observe(std::vector<Reading>{{4, 1, 0, 0}, {16, 1, 0, 0}}, 1);
  forecast.renumber(std::array<std::int64_t, 2>{1, -1});
  forecast.observe(std::vector<Reading>{{8, 1, 0, 0}, {5, 1, 0, 0}}, 1);
  EXPECT_EQ(forecast.costs(), (std::vector{12.0F, 5.0F}));
}

TEST(Forecast, TheKalmanFilterLooksAheadAndDampsNoise) {
  Forecast rising({.forecaster = Forecaster::kalman}, {1}, false);
  for (int check = 0; check < 20; ++check) rising.observe(one_patch(10 + 3 * check), 4);
  EXPECT_NEAR(rising.costs()[0], 10 + 3 * 20, 1e-3);

  Forecast steady({.forecaster = Forecaster::kalman}, {1}, false);
  for (int check = 0; check < 20; ++check) steady.observe(one_patch(check % 2 == 0 ? 11 : 9), 4);
  EXPECT_NEAR(steady.costs()[0], 9, 0.5);
}

TEST(Forecast, TellsASlowProcessorFromDearPatches) {
  for (const Forecaster forecaster : measuring) {
    std::vector<Reading> readings;
    for (int patch = 0; patch < 200; ++patch) {
      const float work = patch % 100 < patch / 10 ? 20 : 1;
      readings.push_back({work * (patch < 100 ? 1.0F : 3.0F), 64, work, patch / 100});
    }
    Forecast forecast({.forecaster = forecaster}, {1, 1, 0.5}, false);
    forecast.observe(readings, 10);
    EXPECT_NEAR(forecast.speeds()[0] / forecast.speeds()[1], 3, 0.03);
    EXPECT_EQ(forecast.speeds()[2], 0.5);  // It has had no patch.
    EXPECT_NEAR(forecast.costs()[100] / forecast.costs()[99], 20, 0.5);
  }
}

TEST(Forecast, GivenCostsStayAsTheyAre) {
  const std::vector<Reading> readings{{1, 8, 5, 0}, {1, 8, 10, 1}};
  Forecast timed({.forecaster = Forecaster::kalman}, {1, 1}, true);
  Forecast modelled({.forecaster = Forecaster::model}, {1, 1}, true);
  for (Forecast* forecast : {&timed, &modelled}) {
    forecast->observe(readings, 1);
    EXPECT_EQ(forecast->costs(), (std::vector<float>{5, 10}));
  }
  EXPECT_DOUBLE_EQ(timed.speeds()[1], 2 * timed.speeds()[0]);
  EXPECT_EQ(modelled.speeds(), (std::vector{1.0, 1.0}));
}

TEST(RebalanceCriterion, ASmallerOverloadMustLastLonger) {
  const auto checks_until_alarm = [](const std::vector<double>& loads) {
    OverloadGauge gauge;
    for (int check = 0; check < 50; ++check) {
      if (gauge.is_overloaded(loads[check % loads.size()], 0.05)) return check + 1;
    }
    return 0;
  };
  EXPECT_EQ(checks_until_alarm({2}), 2);
  EXPECT_EQ(checks_until_alarm({1.11}), 3);
  EXPECT_EQ(checks_until_alarm({1.051}), 6);
  EXPECT_EQ(checks_until_alarm({1.049}), 0);
  EXPECT_EQ(checks_until_alarm({2, 1}), 0);
}

TEST(RebalanceCriterion, AMoveThatSlowsTheRunIsUndoneAndNotRepeated) {
  using enum MoveAssessment::Verdict;
  const auto judged = [](const std::vector<double>& times) {
    MoveAssessment assessment;
    assessment.moved(10, 0.125);
    std::vector<MoveAssessment::Verdict> verdicts;
    verdicts.reserve(times.size());
    for (const double seconds : times) verdicts.push_back(assessment.judge(seconds));
    return std::pair(verdicts, assessment.discount());
  };
  EXPECT_EQ(judged({9, 20}), std::pair(std::vector{fine, fine}, 0.0));
  EXPECT_EQ(judged({20, 10.4, 20}), std::pair(std::vector{wait, fine, fine}, 0.0));
  EXPECT_EQ(judged({13, 12.5, 10, 20}), std::pair(std::vector{wait, undo, fine, fine}, 0.375));
  EXPECT_EQ(judged({13, 12.5, 13}), std::pair(std::vector{wait, undo, fine}, 0.0));
}

TEST(RebalanceCriterion, TheDiscountOfAnUndoneMoveLapsesLaterEachTime) {
  MoveAssessment assessment;
  const auto checks_discounted_after_a_failure = [&] {
    assessment.moved(10, 0.125);
    assessment.judge(13);
    EXPECT_EQ(assessment.judge(13), MoveAssessment::Verdict::undo);
    int checks = 0;
    for (; assessment.discount() > 0 && checks < 1000; ++checks) assessment.judge(10);
    return checks;
  };
  for (const int checks : {8, 16, 32}) EXPECT_EQ(checks_discounted_after_a_failure(), checks);
  assessment.moved(10, 0.125);
  assessment.judge(9);
  EXPECT_EQ(checks_discounted_after_a_failure(), 8);
}

TEST(RebalanceCriterion, AMoveMustRepayItself) {
  const RebalanceCriterion good{
      .gain = 0.1, .step_seconds = 1, .move_seconds = 2, .steps_since_move = 21, .steps_left = 21};
  EXPECT_TRUE(good.repays(0.05));
  EXPECT_FALSE(good.repays(0.11));
  RebalanceCriterion early = good;
  early.steps_since_move = 19;
  EXPECT_FALSE(early.repays(0.05));
  RebalanceCriterion late = good;
  late.steps_left = 19;
  EXPECT_FALSE(late.repays(0.05));
}

/// A ball of patches that cost 20 times the rest drifts over ranks whose times err by 1%.
class SimulatedRun {
 public:
  SimulatedRun(Forecaster forecaster, std::vector<double> speeds)
      : speeds_(std::move(speeds)),
        forecast_({.forecaster = forecaster, .memory_steps = 1}, std::vector(speeds_.size(), 1.0),
                  false),
        blocks_(partition(level_, static_cast<int>(speeds_.size()))) {}

  /// Returns the imbalance that the blocks meet, and then cuts anew.
  double step(double x) {
    std::vector<Reading> readings(level_.patch_count());
    std::vector<double> times(speeds_.size());
    for (const Block& block : blocks_) {
      for_each_index(block.patches, [&](Int3 patch) {
        const double distance = std::hypot(patch[0] - x, patch[1] - 6.0, patch[2] - 5.0);
        const double work = 1 + 19 * std::clamp(4 - distance, 0.0, 1.0);
        const double seconds = work / speeds_[block.owner];
        times[block.owner] += seconds;
        readings[level_.patch_id(0, patch)] = {
            static_cast<float>(seconds * (1 + dice_.between(-10, 10) * 1e-3)), 1,
            static_cast<float>(work), block.owner};
      });
    }
    forecast_.observe(readings, 1);
    blocks_ = partition(Costs(level_, forecast_.costs()), forecast_.speeds());
    return *std::max_element(times.begin(), times.end()) * static_cast<double>(times.size()) /
           std::accumulate(times.begin(), times.end(), 0.0);
  }

 private:
  Level level_ = level_of({16, 16, 16}, {16, 16, 16});
  Dice dice_{2};
  std::vector<double> speeds_;
  Forecast forecast_;
  std::vector<Block> blocks_;
};

TEST(Forecast, KeepsAMovingHotSpotBalancedAt512PatchesARank) {
  for (const Forecaster forecaster : measuring) {
    for (const double spread : {1, 4}) {
      SimulatedRun run(forecaster, {1, spread, 1, 1, spread, 1, 1, 1});
      EXPECT_GT(run.step(4), 2);
      for (int step = 1; step < 40; ++step) {
        const double imbalance = run.step(4 + 0.05 * step);
        if (step < 5) continue;
        ASSERT_LT(imbalance, 1.05)
            << static_cast<int>(forecaster) << ", " << spread << ", " << step;
      }
    }
  }
}

}  // namespace
}  // namespace selvage::test
