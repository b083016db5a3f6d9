#include "tests/scheduler/random_program.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

template <class T>
void expect_serial_result(const Scenario& scenario, const Rig& rig,
                          const std::vector<int>& stretches,
                          std::optional<unsigned> move_seed = std::nullopt) {
  const Declarer<T> declarer(scenario);
  std::vector<std::string> saved{"total"};
  for (const int field : scenario.saved) saved.push_back(name_of_field(field));
  const Model model(
      scenario.level(), [&](Tasks& tasks) { declarer.initialize(tasks); },
      [&](Tasks& tasks) { declarer.advance(tasks); }, saved);

  Reference reference(scenario, components_of<T>);
  Trial trial(model, rig);
  for (const int steps : stretches) {
    trial.advance(steps);
    for (int step = 0; step < steps; ++step) reference.advance();
    EXPECT_EQ(trial.result("total"), std::vector{reference.total()});
    for (const int field : scenario.saved) {
      trial.expect_field(name_of_field(field),
                         [&](Int3 index, int n) { return reference.value(field, index, n); });
    }
    if (move_seed) trial.move(++*move_seed);
  }
}

/// Each rank count meets programs of its own, and so does each turn of --gtest_repeat.
template <class T>
void expect_serial_results(int count) {
  static unsigned next = 1'000'000 * world().size() + 500'000 * (components_of<T> / 3);
  for (int n = 0; n < count; ++n, ++next) {
    SCOPED_TRACE("seed " + std::to_string(next));
    const Scenario scenario(next);
    expect_serial_result<T>(scenario, random_rig(scenario.level(), next), {0, 1, 4});
  }
}

TEST(RandomPrograms, OfDoublesEqualASerialEvaluation) { expect_serial_results<double>(40); }

TEST(RandomPrograms, OfIntegerVectorsEqualASerialEvaluation) { expect_serial_results<Int3>(15); }

TEST(RandomPrograms, ThatMoveBetweenLayoutsEqualASerialEvaluation) {
  static unsigned next = 1'000'000 * world().size() + 750'000;
  for (int n = 0; n < 10; ++n, ++next) {
    SCOPED_TRACE("seed " + std::to_string(next));
    const Scenario scenario(next);
    expect_serial_result<double>(scenario, movable_rig(scenario.level(), next), {1, 1, 3}, next);
  }
}

TEST(RandomPrograms, BehindDeepHalosEqualASerialEvaluation) {
  static unsigned next = 1'000'000 * world().size() + 250'000;
  for (int n = 0; n < 2; ++n, ++next) {
    SCOPED_TRACE("seed " + std::to_string(next));
    Scenario scenario(next);
    scenario.simplify();
    Rig rig = random_rig(scenario.level(), next, 0);
    const int steps = rig.target.overlapped_steps = 2 + n % 2;
    expect_serial_result<double>(scenario, rig, {2 * steps + 1, steps});
  }
}

}  // namespace
}  // namespace selvage::test
