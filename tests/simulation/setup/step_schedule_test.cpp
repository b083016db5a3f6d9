// When a run writes and ends, against what exact arithmetic gives.
#include "simulation/setup/step_schedule.hpp"

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

struct Schedule {
  std::vector<Moment> outputs;
  std::vector<Moment> checkpoints;
  Moment last;
};

Schedule schedule_of(StepSchedule schedule, double proposal) {
  Schedule result;
  for (;; schedule.advance(schedule.choose(proposal))) {
    const StepSchedule::DueActions due = schedule.due();
    result.last = schedule.now();
    if (due.output) result.outputs.push_back(schedule.now());
    if (due.checkpoint) result.checkpoints.push_back(schedule.now());
    if (due.is_last) return result;
  }
}

OutputRules writing_each(double output, double checkpoint) {
  OutputRules rules;
  rules.outputs.first_phase.interval = output;
  rules.checkpoints.first_phase.interval = checkpoint;
  rules.initial_step = true;
  return rules;
}

/// Steps of a seventh of the outputs' interval, from one multiple of that to the thirtieth after.
void expect_each_multiple_once(double interval, int first, bool lands, bool ends_exactly) {
  const TimeRules time{.start = first * interval,
                       .end = (first + 30) * interval,
                       .smallest = {},
                       .largest = {},
                       .initial = {},
                       .growth = {},
                       .end_exactly = ends_exactly,
                       .land_on_outputs = lands};
  const OutputRules output = writing_each(interval, 3 * interval);
  const Schedule schedule = schedule_of({time, output}, interval / 7);
  EXPECT_EQ(schedule.last.step, 210);
  ASSERT_EQ(schedule.outputs.size(), 31U);
  ASSERT_EQ(schedule.checkpoints.size(), 10U);
  for (int n = 0; n <= 30; ++n) EXPECT_EQ(schedule.outputs[n].step, 7 * n);
  for (int n = 0; n < 10; ++n) EXPECT_EQ(schedule.checkpoints[n].step, 21 * (n + 1));
}

TEST(StepSchedule, TimesThatDifferByRoundingAreTheSameInAnyUnits) {
  for (const double interval : {0.1, 0.3, 0.07, 1e-23, 1.1e17}) {
    for (const int first : {0, 3, -6, 3000}) {
      for (const int way : {0, 1, 2, 3}) {
        SCOPED_TRACE(testing::Message() << interval << " from " << first << ", " << way);
        expect_each_multiple_once(interval, first, way % 2 == 1, way >= 2);
      }
    }
  }
}

TEST(StepSchedule, LandsOnEachOutputThoughTheStepIsLonger) {
  TimeRules time;
  time.end = 1;
  time.land_on_outputs = true;
  const OutputRules output = writing_each(0.1, 0);
  const Schedule schedule = schedule_of({time, output}, 0.25);
  ASSERT_EQ(schedule.outputs.size(), 11U);
  for (int n = 0; n <= 10; ++n) EXPECT_DOUBLE_EQ(schedule.outputs[n].time, 0.1 * n);
}

TEST(StepSchedule, AShortenedStepDoesNotHoldBackTheNextAcrossARestart) {
  TimeRules time;
  time.end = 1;
  time.land_on_outputs = true;
  time.growth.value = 0.1;
  const OutputRules output = writing_each(0.1, 0);
  const double proposal = 0.01 * (1 - 1e-7);  // Ten of them leave a remainder.
  const Schedule schedule = schedule_of({time, output}, proposal);
  EXPECT_EQ(schedule.last.step, 110);

  Moment landed = schedule.outputs.at(3);
  EXPECT_EQ(schedule_of({time, output, landed}, proposal).last.step, 110);
  landed.unshortened_dt = 0;  // as in a checkpoint without it
  EXPECT_EQ(schedule_of({time, output, landed}, proposal).last.step, 110);
}

}  // namespace
}  // namespace selvage::test
