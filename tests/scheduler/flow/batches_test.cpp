// Batches, and the uses of data that their tasks need.
#include <numeric>

#include "tests/support/flows.hpp"

namespace selvage::test {
namespace {

constexpr FlowRig on_device{.devices = 1, .emulated = true};
const std::array rigs{FlowRig{.workers = 2}, on_device,
                      FlowRig{.workers = 2, .devices = 2, .emulated = true, .device_memory = 4096}};

Batch<std::span<int>> doubling() {
  return Batch<std::span<int>>([](Site& site, std::span<const std::span<int>> arrays) {
    for (const std::span<int> array : site.upload(std::vector(arrays.begin(), arrays.end()))) {
      for (int& value : array) value = 2 * value + 1;
    }
  });
}

const auto itself = [](std::span<int> array) { return array; };

/// Each of 40 arrays of different sizes is doubled five times.
FlowTally double_arrays(const FlowRig& rig) {
  return run_flow(rig, [](Flow& flow) {
    const Batch<std::span<int>> batch = doubling();
    std::vector<Handle<int[]>> arrays(40);
    for (int n = 0; n < 40; ++n)
      arrays[n] = flow.create<int[]>("x", std::size_t{3} * n, n % flow.ranks());
    // All wait for this, so they become ready together.
    const auto gate = flow.create<int[]>("gate", 1, 0);
    const auto wait_for_all = [](Site&, std::span<int>, const auto& /*arrays*/) {};
    flow.insert({.name = "gate"}, wait_for_all, write(gate), read(arrays));
    for (int n = 0; n < 200; ++n)
      flow.insert({.name = "double", .runs = Runs::on_devices}, batch, itself,
                  modify(arrays[n % 40]));
    for (int n = 0; n < 40; n += 13)
      EXPECT_EQ(flow.get(arrays[n]), std::vector(std::size_t{3} * n, 31));
  });
}

TEST(Batches, GiveTheResultOfSingleTasksInFewLaunches) {
  for (const FlowRig& rig : rigs) double_arrays(rig);
  if (world().size() > 1) return;
  const FlowTally tally = double_arrays(on_device);
  EXPECT_EQ(tally.device_tasks, 200);
  EXPECT_EQ(tally.launches, 5);
}

TEST(Batches, AFailureNamesTheKindOfTask) {
  const auto fail = [](Flow& flow) {
    const Batch<int> batch(
        [](Site&, std::span<const int>) { throw std::runtime_error("no luck"); });
    flow.insert({.name = "try", .runs = Runs::on_devices, .rank = 0}, batch, [] { return 1; });
  };
  EXPECT_TRUE(
      refuses<std::runtime_error>([&] { run_flow(on_device, fail); }, {"'try'", "no luck"}));
}

/// Keeps the multiples of `divisor`, by way of scratch memory.
void insert_filter(Flow& flow, const Handle<int[]>& from, const Handle<int[]>& to, int divisor) {
  const auto filter = [divisor](Site&, Resizable<int> kept, std::span<const int> all,
                                std::span<int> spare) {
    const auto end =
        std::ranges::copy_if(all, spare.begin(), [&](int n) { return n % divisor == 0; });
    *kept.size = std::copy(spare.begin(), end.out, kept.room.begin()) - kept.room.begin();
  };
  flow.insert({.name = "filter", .runs = Runs::anywhere}, filter, write_up_to(to, 200), read(from),
              scratch<int>(200));
}

TEST(ResizedArrays, KeepTheirSizeAcrossRanksAndDevices) {
  for (const FlowRig& rig : rigs) {
    run_flow(rig, [](Flow& flow) {
      std::vector<Handle<int[]>> lists{flow.create<int[]>("all", 200, 0)};
      const auto count = [](Site&, std::span<int> all) { std::iota(all.begin(), all.end(), 1); };
      flow.insert({.name = "count"}, count, write(lists[0]));
      for (const int divisor : {2, 3, 5, 7}) {
        lists.push_back(flow.create<int[]>("multiples", 0, divisor % flow.ranks()));
        insert_filter(flow, lists[lists.size() - 2], lists.back(), divisor);
      }
      insert_filter(flow, lists[3], lists[3], 4);
      const auto sizes = flow.create<std::size_t[]>("sizes", lists.size(), flow.ranks() - 1);
      const auto measure = [](Site&, std::span<std::size_t> found,
                              const std::vector<std::span<const int>>& all) {
        std::ranges::transform(all, found.begin(), &std::span<const int>::size);
      };
      flow.insert({.name = "measure", .runs = Runs::on_devices}, measure, write(sizes),
                  read(lists));
      EXPECT_EQ(flow.get(sizes), (std::vector<std::size_t>{200, 100, 33, 3, 0}));
      EXPECT_EQ(flow.get(lists[3]), (std::vector{60, 120, 180}));
    });
  }
}

TEST(ResizedArrays, OnlyWhatIsKeptLeavesTheDevice) {
  if (world().size() > 1) GTEST_SKIP();
  const FlowTally tally = run_flow(on_device, [](Flow& flow) {
    const auto list = flow.create<int[]>("list", 0, 0);
    const auto keep_one = [](Site&, Resizable<int> kept) {
      kept.room[0] = 1;
      *kept.size = 1;
    };
    flow.insert({.name = "keep", .runs = Runs::on_devices}, keep_one, write_up_to(list, 100000));
    EXPECT_EQ(flow.get(list), std::vector{1});
  });
  EXPECT_EQ(tally.stored_bytes, std::int64_t{sizeof(int)});
}

TEST(ResizedArrays, RefuseASizeThatIsNotSetOrTooLargeAndAPlainWrite) {
  for (const int size : {-1, 11, 10}) {
    const auto misuse = [size](Flow& flow) {
      const auto list = flow.create<int[]>("list", 0, 0);
      const auto resize = [size](Site&, Resizable<int> kept) {
        if (size >= 0) *kept.size = size;
      };
      flow.insert({.name = "set"}, resize, write_up_to(list, 10));
      if (size == 10) flow.insert({.name = "reset"}, [](Site&, std::span<int>) {}, write(list));
    };
    EXPECT_TRUE(refuses<std::exception>([&] { run_flow({}, misuse); },
                                        {"'list'", size == 10 ? "write_up_to" : "0 and 10"}));
  }
}

TEST(FlowProgress, IsShownOnTheFirstRankOnceTheDataIsWritten) {
  std::vector<std::string> events;
  const auto show = [&](const std::string& what, double fraction) {
    events.push_back(what + std::to_string(static_cast<int>(100 * fraction)));
  };
  run_flow(world(), Backend({}), {.show_progress = show}, [&](Flow& flow) {
    const auto counter = flow.create<int>("counter", 0);
    for (const double fraction : {0.5, 1.0}) {
      flow.insert(
          {.name = "work"}, [&](Site&, int&) { events.emplace_back("work"); }, modify(counter));
      flow.show_progress("done ", fraction, counter);
    }
  });
  const std::vector<std::string> expected{"work", "done 50", "work", "done 100"};
  EXPECT_EQ(events, world().is_root() ? expected : std::vector<std::string>());
}

}  // namespace
}  // namespace selvage::test
