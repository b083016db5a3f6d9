#include "scheduler/profile/timeline.hpp"

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

TEST(Timeline, AddsUpWorkAndTheTravelThatItHides) {
  Timeline timeline(2, 1, true);
  const int task = timeline.number_of({"task", Activity::task});
  const int message = timeline.number_of({"message", Activity::message});
  ASSERT_TRUE(timeline.times(1));
  timeline.add({0, 4, 1, task, host, 0});
  timeline.add({3, 5, 1, task, host, 1});
  timeline.add({8, 10, 1, task, 0, 0});
  timeline.add({9, 11, 1, task, 0, 1});
  timeline.add({2, 7, 1, message, Span::network, 0});
  timeline.add({6, 9, 1, message, Span::network, 0});
  timeline.add({-9, -1, 0, task, host, 0});

  const Profile profile = timeline.take_profile();
  EXPECT_EQ(profile.steps, 1);
  EXPECT_EQ(profile.on_cores[task], 6);
  EXPECT_EQ(profile.on_devices[task], 4);
  EXPECT_EQ(profile.device_busy, std::vector{3.0});
  EXPECT_EQ(profile.travel, 7);
  EXPECT_EQ(profile.hidden_travel, 4);
  EXPECT_EQ(timeline.trace().size(), 7U);
}

TEST(Timeline, KeepsItsSumsWhenALongStepIsCondensed) {
  Timeline timeline(1, 1, false);
  const int sweep = timeline.number_of({"sweep", Activity::task});
  const int adopt = timeline.number_of({"adopt", Activity::task});
  std::size_t kept = 0;
  timeline.listen([&](const Timeline::Settled& steps) { kept = steps.spans.size(); }, true);
  ASSERT_TRUE(timeline.times(1));
  for (int pass = 1; pass <= 1024; ++pass) {
    const double start = 10.0 * pass;
    timeline.add({start, start + 1, 1, sweep, host, 0});
    timeline.add({start + 1, start + 3, 1, sweep, 0, 0});
    timeline.add({start + 4, start + 7, 1, adopt, 0, 0});
    timeline.count_pass(1);
  }
  const Profile profile = timeline.take_profile();
  EXPECT_EQ(kept, 3U);
  EXPECT_EQ(profile.on_cores[sweep], 1024);
  EXPECT_EQ(profile.on_devices[adopt], 3 * 1024);
  EXPECT_EQ(profile.device_busy, std::vector{5.0 * 1024});
}

}  // namespace
}  // namespace selvage::test
