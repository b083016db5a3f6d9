#include "scheduler/device/policies.hpp"

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

using Loads = std::vector<DeviceLoad>;

std::optional<int> choice_of(const std::string& policy, const ReadyTask& task, const Loads& loads) {
  for (const DevicePolicy& each : built_in_policies()) {
    if (each.name == policy) return each.choose(task, loads);
  }
  throw std::out_of_range(policy);
}

std::vector<int> choices_of(const std::string& policy, int count, std::int64_t step = 1) {
  std::vector<int> choices(count);
  for (int index = 0; index < count; ++index) {
    choices[index] = choice_of(policy, {"task", step, index, count}, Loads(3)).value_or(-1);
  }
  return choices;
}

TEST(Policies, TheStaticOnesGoByTheIndex) {
  EXPECT_EQ(choices_of("compact", 7), (std::vector{0, 0, 0, 1, 1, 2, 2}));
  EXPECT_EQ(choices_of("round-robin", 7), (std::vector{0, 1, 2, 0, 1, 2, 0}));
}

TEST(Policies, RandomIsEvenAndRepeatable) {
  const std::vector<int> choices = choices_of("random", 3000);
  for (int device = 0; device < 3; ++device) {
    EXPECT_NEAR(std::count(choices.begin(), choices.end(), device), 1000, 100);
  }
  EXPECT_EQ(choices, choices_of("random", 3000));
  EXPECT_NE(choices, choices_of("random", 3000, 2));
}

TEST(Policies, DynamicTakesTheIdleDeviceWithTheLeastToFetch) {
  const std::array<std::int64_t, 3> bytes{0, 900, 100};
  const ReadyTask task{.name = "task", .bytes_to_move = bytes};
  EXPECT_EQ(choice_of("dynamic", task, {{0}, {0}, {0}}), 0);
  EXPECT_EQ(choice_of("dynamic", task, {{1}, {0}, {0}}), 2);
  EXPECT_EQ(choice_of("dynamic", task, {{1}, {0}, {1}}), 1);
  EXPECT_EQ(choice_of("dynamic", task, {{1}, {1}, {1}}), std::nullopt);
}

TEST(Policies, AffinityMovesWorkOnlyWhereThatPays) {
  const auto choice = [](std::int64_t moved, const DeviceLoad& home, const DeviceLoad& other) {
    const std::array<std::int64_t, 2> bytes{0, moved};
    return choice_of("affinity", {.name = "task", .seconds = 0.01, .bytes_to_move = bytes},
                     {home, other});
  };
  const DeviceLoad swamped{2, 0.02, 5, 0.05};
  EXPECT_EQ(choice(1000, {1, 0.01}, {}), 0) << "its home is about to be free";
  EXPECT_EQ(choice(1000, swamped, {}), 1);
  EXPECT_EQ(choice(1 << 30, swamped, {}), std::nullopt) << "the copy outlasts the task";
  EXPECT_EQ(choice(1000, swamped, {0, 0, 1, 0.01}), std::nullopt) << "the other has its own work";
}

}  // namespace
}  // namespace selvage::test
