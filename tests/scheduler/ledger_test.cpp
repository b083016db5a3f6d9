#include "ledger.hpp"

#include "checks.hpp"

namespace selvage::test {
namespace {

TEST(Ledger, GivesSecondsPerAverageStepOnceEachTaskHasRun) {
  Phase phase;
  phase.tasks.resize(2);
  phase.tasks[1].period = 4;
  const Node always{Node::Kind::task, 0};
  const Node seldom{Node::Kind::task, 1};
  const auto span = [](const Node& node, std::int64_t step, double seconds) {
    return Span{0, seconds, step, 0, host, 0, &node};
  };
  Ledger ledger(phase);
  EXPECT_TRUE(ledger.needs_all_steps());
  // The first step is cold, and does not count.
  ledger.add(std::array{span(always, 1, 100), span(seldom, 1, 100), span(always, 2, 1),
                        span(always, 3, 2)},
             0, 3);
  EXPECT_FALSE(ledger.is_complete());
  ledger.add(std::array{span(always, 4, 6), span(seldom, 4, 20)}, 3, 4);
  EXPECT_TRUE(ledger.is_complete());

  std::map<const Node*, double> seconds;
  for (const Ledger::Entry& entry : ledger.take()) seconds[entry.node] = entry.seconds;
  EXPECT_EQ(seconds, (std::map<const Node*, double>{{&always, 3}, {&seldom, 5}}));
  EXPECT_FALSE(ledger.is_complete());
}

}  // namespace
}  // namespace selvage::test
