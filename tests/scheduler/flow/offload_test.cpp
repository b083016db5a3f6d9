#include <numeric>
#include <thread>

#include "scheduler/device/policies.hpp"
#include "tests/support/flows.hpp"

namespace selvage::test {
namespace {

constexpr int tile_size = 256;
constexpr std::int64_t tile_bytes = tile_size * sizeof(int);

std::vector<Handle<int[]>> filled_tiles(Flow& flow, int count) {
  std::vector<Handle<int[]>> tiles(count);
  for (int n = 0; n < count; ++n) {
    tiles[n] = flow.create<int[]>("tile " + std::to_string(n), tile_size, 0);
    const auto fill = [n](Site&, std::span<int> tile) { std::fill(tile.begin(), tile.end(), n); };
    flow.insert({.name = "fill"}, fill, write(tiles[n]));
  }
  flow.wait();
  return tiles;
}

const auto raise_all = [](Site&, std::span<int> tile) {
  for (int& value : tile) ++value;
};

/// The root has all the data, and the other ranks would add nothing.
class Offloading : public testing::Test {
  void SetUp() override {
    if (world().size() > 1) GTEST_SKIP();
  }
};

TEST_F(Offloading, DataStaysOnTheDeviceUntilTheHostReadsIt) {
  const FlowTally tally = run_flow({.devices = 1, .emulated = true}, [](Flow& flow) {
    const auto tiles = filled_tiles(flow, 4);
    for (int n = 0; n < 40; ++n) {
      flow.insert({.name = "raise", .runs = Runs::on_devices}, raise_all, modify(tiles[n % 4]));
    }
    for (int n = 0; n < 2; ++n) EXPECT_EQ(flow.get(tiles[3]), std::vector(tile_size, 13));
  });
  EXPECT_EQ(tally.device_tasks, 40);
  EXPECT_EQ(tally.fetched_bytes, 4 * tile_bytes);
  EXPECT_EQ(tally.stored_bytes, tile_bytes);
}

/// Evicting the least recently used would fetch each tile in each sweep.
TEST_F(Offloading, AFullPoolEvictsWhatIsNeededLast) {
  constexpr int count = 60;
  constexpr int room = 50;
  constexpr int sweeps = 5;
  const FlowRig rig{.devices = 1, .emulated = true, .device_memory = room * tile_bytes};
  const FlowTally tally = run_flow(rig, [&](Flow& flow) {
    EXPECT_EQ(flow.device_memory(), room * tile_bytes);
    const auto tiles = filled_tiles(flow, count);
    // One worker, so this runs only after all is inserted.
    for (const auto& tile : tiles) flow.insert({.name = "gate"}, raise_all, modify(tile));
    for (int n = 0; n < sweeps * count; ++n) {
      flow.insert({.name = "raise", .runs = Runs::on_devices}, raise_all, modify(tiles[n % count]));
    }
    flow.wait();
    for (int n = 0; n < count; ++n) {
      EXPECT_EQ(flow.get(tiles[n]), std::vector(tile_size, n + 1 + sweeps));
    }
  });
  EXPECT_GE(tally.fetched_bytes, count * tile_bytes);
  EXPECT_LE(tally.fetched_bytes, (count + 2 * (sweeps - 1) * (count - room)) * tile_bytes);
}

TEST_F(Offloading, AnUrgentTaskPassesThoseOnTheOtherStreams) {
  std::atomic<int> blocked = 0;
  std::atomic<bool> has_passed = false;
  run_flow({.devices = 1, .emulated = true}, [&](Flow& flow) {
    const auto tiles = filled_tiles(flow, 3);
    const auto block = [&](Site& site, std::span<int>) {
      EXPECT_EQ(site.kind, Site::Kind::emulated);
      for (++blocked; !has_passed;) std::this_thread::yield();
    };
    for (int n = 0; n < 2; ++n)
      flow.insert({"block", 0, Runs::on_devices}, block, modify(tiles[n]));
    yield_until([&] { return blocked == 2; });
    flow.insert(
        {.name = "pass", .runs = Runs::on_devices, .urgent = true},
        [&](Site&, std::span<int>) { has_passed = true; }, modify(tiles[2]));
  });
  EXPECT_TRUE(has_passed);
}

TEST_F(Offloading, CoresHelpOnlyWhileTheDeviceHasEnoughElseToDo) {
  std::atomic<int> on_cores = 0;
  const auto slow = [&](Site& site, std::span<int>) {
    if (site.kind == Site::Kind::core) ++on_cores;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  run_flow({.workers = 2, .devices = 1, .emulated = true}, [&](Flow& flow) {
    const auto tiles = filled_tiles(flow, 200);
    for (int n = 0; n < 30; ++n) flow.insert({"slow", 0, Runs::anywhere}, slow, modify(tiles[0]));
    flow.wait();
    EXPECT_EQ(on_cores, 0) << "in a chain";
    for (const auto& tile : tiles) flow.insert({"slow", 0, Runs::on_devices}, slow, modify(tile));
    flow.wait();
    EXPECT_EQ(on_cores, 0) << "of tasks for devices";
    for (const auto& tile : tiles) flow.insert({"slow", 0, Runs::anywhere}, slow, modify(tile));
  });
  EXPECT_GT(on_cores, 0);
  EXPECT_LT(on_cores, 200);
}

TEST_F(Offloading, ThePolicyChoosesTheDevice) {
  const auto devices_under = [](const DevicePolicy& policy) {
    std::vector<int> devices(6);
    run_flow({.devices = 3, .emulated = true, .policy = policy}, [&](Flow& flow) {
      const auto tiles = filled_tiles(flow, 6);
      for (int n = 0; n < 6; ++n) {
        flow.insert(
            {"note", 0, Runs::on_devices},
            [&, n](Site& site, std::span<int>) { devices[n] = site.device; }, modify(tiles[n]));
      }
    });
    return devices;
  };
  const auto always = [](std::optional<int> device) {
    return DevicePolicy{"stubborn", [=](const ReadyTask&, auto) { return device; }};
  };
  EXPECT_EQ(devices_under(built_in_policies()[1]), (std::vector{0, 0, 1, 1, 2, 2})) << "compact";
  EXPECT_EQ(devices_under(built_in_policies()[2]), (std::vector{0, 1, 2, 0, 1, 2})) << "in turn";
  EXPECT_EQ(devices_under(always(1)), std::vector(6, 1));
  EXPECT_TRUE(refuses<std::runtime_error>([&] { devices_under(always(3)); },
                                          {"'stubborn'", "'note'", "from 0 to 2"}));
  EXPECT_TRUE(refuses<std::runtime_error>([&] { devices_under(always(std::nullopt)); },
                                          {"'stubborn'", "all are idle"}));
}

TEST_F(Offloading, ATaskTooLargeForTheDeviceGoesToTheCoresIfItMay) {
  run_flow({.devices = 1, .emulated = true, .device_memory = tile_bytes / 2}, [](Flow& flow) {
    const auto tile = filled_tiles(flow, 1).front();
    flow.insert({"raise", 0, Runs::anywhere}, raise_all, modify(tile));
    EXPECT_EQ(flow.get(tile), std::vector(tile_size, 1));
    flow.insert({"raise", 0, Runs::on_devices}, raise_all, modify(tile));
    EXPECT_TRUE(refuses<TaskFailed>([&] { flow.wait(); }, {"'tile 0'", "Raise --device-memory"}));
  });
}

TEST(DeviceMemory, IsTheLeastOfTheRanksThatHaveDevices) {
  run_flow({}, [](Flow& flow) { EXPECT_EQ(flow.device_memory(), 0); });
  const int rank = world().rank();
  run_flow({.devices = rank == 1 ? 0 : 1, .emulated = true, .device_memory = (rank + 5) << 10},
           [](Flow& flow) { EXPECT_EQ(flow.device_memory(), 5 << 10); });
}

}  // namespace
}  // namespace selvage::test
