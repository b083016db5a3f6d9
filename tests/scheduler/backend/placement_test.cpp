#include "scheduler/backend/placement.hpp"

#include <sched.h>
#include <unistd.h>
#include <selvage/detail/shape_trial.hpp>
#include <selvage/detail/sweep.hpp>

#include <sstream>

#include "core/grid/box_set.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/world.hpp"

namespace selvage::test {
namespace {

// CTest also runs this with OMP_PROC_BIND, under which libgomp binds the first thread on loading.
TEST(Placement, KeepsAllProcessorsOfTheProcessThatStartedIt) {
  cpu_set_t allowed;
  ASSERT_EQ(sched_getaffinity(getppid(), sizeof allowed, &allowed), 0);
  int processors = 0;
  std::istringstream ranges(Placement(world(), false).mask());
  for (std::string range; std::getline(ranges, range, ',');) {
    processors += std::stoi(range.substr(range.find('-') + 1)) - std::stoi(range) + 1;
  }
  EXPECT_EQ(processors, CPU_COUNT(&allowed));
}

TEST(ThreadMap, DividesExactly) {
  Dice dice(6);
  for (int trial = 0; trial < 10'000; ++trial) {
    const unsigned divisor = dice.between(1, 1 << dice.between(0, 30));
    for (const unsigned number : {0x7fffffffU, 0x7fffffffU / divisor * divisor - 1, divisor}) {
      ASSERT_EQ(detail::Divisor(divisor).divide(number), number / divisor);
    }
  }
}

TEST(ThreadMap, LeavesOnlyTheLastGroupOfABoxPartlyIdle) {
  using detail::ThreadMap;
  Dice dice(8);
  for (int trial = 0; trial < 100; ++trial) {
    const Box box = dice.box_in({{-40, -20, -5}, {30, 20, 9}});
    const int depth = trial % 2 == 0 ? 1 : ThreadMap::column_depth;
    const unsigned first_group = dice.between(0, 100);
    const ThreadMap map(box, depth, first_group);
    unsigned thread = 0;
    const auto next_foot = [&] {
      const unsigned group = first_group + thread / ThreadMap::group_size;
      return box.lo + map.offset(group, thread++ % ThreadMap::group_size);
    };
    for_each_index(box, [&](Int3 index) {
      if ((index[2] - box.lo[2]) % depth != 0) return;
      ASSERT_EQ(next_foot(), index);
    });
    while (thread % ThreadMap::group_size != 0) ASSERT_FALSE(box.contains(next_foot()));
    EXPECT_EQ(first_group + thread / ThreadMap::group_size, map.end_group());
  }
}

TEST(LaunchShape, CoversItsBoxWithAlignedTilesInBlocksThatAGpuTakes) {
  Dice dice(7);
  for (int trial = 0; trial < 2000; ++trial) {
    const Box box = dice.box_in({{-40, -20, -5}, dice.between({0, 0, 0}, {900, 40, 300})});
    const Int3 tile{1 << dice.between(0, 2), dice.between(1, 2), dice.between(1, 4)};
    const int aligned_x = dice.between(-50, 3);
    const int threads = 128 << dice.between(0, 1);
    const auto [first, block, blocks] = detail::shape_launch(
        box, aligned_x, tile, threads, static_cast<detail::BlockShape>(dice.between(0, 2)));
    ASSERT_EQ((first[0] - aligned_x) % tile[0], 0);
    ASSERT_LE(block[0] * block[1] * block[2], threads);
    ASSERT_LE(block[2], 64);
    for (int axis = 0; axis < 3; ++axis) {
      const int each = block[axis] * tile[axis];
      ASSERT_LE(first[axis], box.lo[axis]);
      ASSERT_GE(first[axis] + blocks[axis] * each, box.hi[axis]);
      ASSERT_LT(first[axis] + (blocks[axis] - 1) * each, box.hi[axis]);
    }
  }
}

TEST(ShapeTrial, TakesTheFastestOnceAllTimesAreKnown) {
  bool are_known = false;
  int last = -1;
  detail::ShapeTrial trial([&](const std::function<void()>& launch) -> std::function<double()> {
    launch();
    return [&, shape = last] { return are_known ? std::array{3.0, 4.0, 2.0}.at(shape) : -1; };
  });
  std::vector<int> shapes;
  for (int n = 0; n < 9; ++n) {
    are_known = n >= 7;
    trial.launch(3, 100, [&](int shape) { shapes.push_back(last = shape); });
  }
  EXPECT_EQ(shapes, (std::vector{0, 1, 2, 0, 1, 2, 0, 2, 2}));
}

}  // namespace
}  // namespace selvage::test
