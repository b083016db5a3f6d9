// Pieces that run away from their data: on the cores, on another device, or streamed.
#include <selvage/selvage.hpp>

#include <set>

#include "scheduler/device/policies.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

const CellField<double> table{"table"};
const CellField<double> state{"state"};

struct Coordinate {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = p[2]; }
};
struct AddTable {
  KOKKOS_FUNCTION void operator()(Point p, In<double> added, InOut<double> u) const {
    u[p] += added[p];
  }
};
/// It is not a device function, and calls what no device has.
struct AddTableAsText {
  void operator()(Point p, In<double> added, InOut<double> u) const {
    u[p] += std::stod(std::to_string(added[p]));
  }
};

Model tabulated(const Declare& advance) {
  return {level_of({8, 8, 60}, {1, 1, 30}),
          [](Tasks& tasks) {
            tasks.kernel("table", Coordinate{}, computes(table));
            tasks.kernel("state", Coordinate{}, computes(state));
          },
          advance,
          {"state"}};
}

/// Over all ranks, in fields.
double copied_in_a_step(Trial& trial) {
  trial.advance(2);
  const std::int64_t before = trial.runtime().tally().copied_bytes;
  trial.advance(2);
  const auto bytes = static_cast<double>(trial.runtime().tally().copied_bytes - before);
  return world().sum(bytes) / 2 / (sizeof(double) * 8 * 8 * 60);
}

void on_the_host(Tasks& tasks) {
  tasks.host_kernel("on the host", AddTableAsText{}, reads(table), modifies(state));
}

TEST(HostTasks, FetchOnlyWhatHasChangedOnTheDevice) {
  const Model alone = tabulated(on_the_host);
  Trial first(alone, plain_rig(alone.level(), {{0}}, devices_of_the_build(1)));
  EXPECT_EQ(copied_in_a_step(first), 1) << "the state is stored, and both copies stay valid";
  first.expect_field("state", [](Int3 p, int) { return 5 * p[2]; });

  const Model mixed = tabulated([](Tasks& tasks) {
    on_the_host(tasks);
    tasks.kernel("on the device", AddTable{}, reads(table), modifies(state));
  });
  Trial second(mixed, plain_rig(mixed.level(), {{0}}, devices_of_the_build(1)));
  EXPECT_EQ(copied_in_a_step(second), 2) << "the state is fetched too, but not the table";
  second.expect_field("state", [](Int3 p, int) { return 9 * p[2]; });
}

TEST(Streaming, KeepsInThePoolWhatThePlanNeedsSoonest) {
  const Model model = tabulated(
      [](Tasks& tasks) { tasks.kernel("add", AddTable{}, reads(table), modifies(state)); });
  std::map<int, double> copied;
  for (const int staged_tasks : {1, 1000}) {
    Rig rig = plain_rig(model.level(), {{0, true}}, devices_of_the_build(1));
    rig.target.streamed_bytes = 2048;
    rig.pool_staged_tasks = staged_tasks;
    Trial trial(model, rig);
    copied[staged_tasks] = copied_in_a_step(trial);
    trial.expect_field("state", [](Int3 p, int) { return 5 * p[2]; });
  }
  EXPECT_GT(copied[1], 2.5);
  EXPECT_EQ(copied[1000], 1);
}

TEST(Policy, SeesEachPieceOnceAStepAndIsObeyed) {
  const Model model = tabulated([](Tasks& tasks) {
    tasks.general(
        "add",
        [](Patch& patch, In<double> a, InOut<double> u) { patch.for_each(AddTable{}, a, u); },
        reads(table), modifies(state));
  });
  std::map<std::int64_t, std::int64_t> points;  // by step
  std::map<std::int64_t, std::int64_t> bytes;
  Rig rig = plain_rig(model.level(), {{0}, {1}}, devices_of_the_build(3));
  rig.runtime.tracing = true;
  rig.runtime.policy = {"third", [&](const ReadyTask& task, std::span<const DeviceLoad> loads) {
                          EXPECT_EQ(task.name, "add");
                          EXPECT_EQ(task.bytes_to_move[task.home], 0);
                          EXPECT_EQ(loads[0].tasks + loads[1].tasks, 0);
                          points[task.step] += task.points;
                          bytes[task.step] += task.bytes_to_move[2];
                          return 2;
                        }};
  Trial trial(model, rig);
  trial.advance(2);
  trial.expect_field("state", [](Int3 p, int) { return 3 * p[2]; });
  EXPECT_EQ(world().sum(static_cast<double>(points[2])), 8 * 8 * 60);
  EXPECT_EQ(bytes[1], 3 * bytes[2]) << "the second time, it only has to store the state";

  const Profile profile = trial.runtime().timeline().take_profile();
  EXPECT_EQ(profile.device_busy[0] + profile.device_busy[1], 0);
  EXPECT_GT(profile.device_busy[2], 0);
}

/// For emulated devices only.
struct Dawdle {
  KOKKOS_FUNCTION void operator()([[maybe_unused]] Point p, InOut<double> u) const {
#if !SELVAGE_ON_GPU
    if (p[0] + p[1] == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
#endif
    u[p] += 1;
  }
};

TEST(Affinity, MovesWorkOnceADeviceProvesOverloaded) {
  const Model model =
      tabulated([](Tasks& tasks) { tasks.kernel("dawdle", Dawdle{}, modifies(state)); });
  Rig rig = plain_rig(model.level(), {{0}}, {.emulated_devices = 2});
  rig.runtime.tracing = true;
  Trial trial(model, rig);
  trial.advance(2);
  EXPECT_FALSE(trial.runtime().runs_relocatable_plan());
  trial.advance(14);
  EXPECT_TRUE(trial.runtime().runs_relocatable_plan());
  EXPECT_GT(world().max(trial.runtime().timeline().take_profile().device_busy[1]), 0);
  trial.expect_field("state", [](Int3 p, int) { return p[2] + 16; });
}

}  // namespace
}  // namespace selvage::test
