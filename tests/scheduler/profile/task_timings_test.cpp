#include "scheduler/profile/task_timings.hpp"

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

TEST(TaskTimings, GivesSecondsPerAverageStepOnceEachTaskHasRun) {
  Phase phase;
  phase.tasks.resize(2);
  phase.tasks[1].period = 4;
  const Node always{Node::Kind::task, 0};
  const Node seldom{Node::Kind::task, 1};
  const auto span = [](const Node& node, std::int64_t step, double seconds) {
    return Span{0, seconds, step, 0, host, 0, &node};
  };
  TaskTimings timings(phase);
  EXPECT_TRUE(timings.needs_all_steps());
  // The first step is cold, and does not count.
  timings.add({std::array{span(always, 1, 100), span(seldom, 1, 100), span(always, 2, 1),
                          span(always, 3, 2)},
               0, 3});
  EXPECT_FALSE(timings.is_complete());
  timings.add({std::array{span(always, 4, 6), span(seldom, 4, 20)}, 3, 4});
  EXPECT_TRUE(timings.is_complete());

  std::map<const Node*, double> seconds;
  for (const TaskTimings::Entry& entry : timings.take()) seconds[entry.node] = entry.seconds;
  EXPECT_EQ(seconds, (std::map<const Node*, double>{{&always, 3}, {&seldom, 5}}));
  EXPECT_FALSE(timings.is_complete());
}

TEST(TaskTimings, SharesOutTheTimeForWhichADeviceWasOccupied) {
  Phase phase;
  phase.tasks.resize(1);
  const Node node{Node::Kind::task, 0};
  Timeline timeline(1, 1, true);
  TaskTimings timings(phase);
  timeline.listen([&](const Timeline::Settled& steps) { timings.add(steps); }, false);
  const int label = timeline.number_of({"task", Activity::task});
  timeline.skip_to(1);
  timeline.times(2);
  // Two streams side by side, and then a copy.
  for (const int stream : {0, 1}) timeline.add({0, 2, 2, label, 0, stream, &node});
  timeline.add({2, 3, 2, timeline.number_of({"store", Activity::copy}), 0, 2});
  timeline.settle_all();
  EXPECT_EQ(timings.take().at(0).seconds, 3);
}

}  // namespace
}  // namespace selvage::test
