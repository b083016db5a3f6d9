#include "scheduler/backend/placement.hpp"

#include <sched.h>
#include <unistd.h>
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

TEST(ThreadMap, GivesEachColumnOfABoxOneThread) {
  using detail::ThreadMap;
  Dice dice(7);
  for (int trial = 0; trial < 100; ++trial) {
    const Box box = dice.box_in({{-40, -20, -5}, {200, 20, 9}});
    const ThreadMap map(box, dice.between(-3, 3), dice.between(0, 100));
    std::vector<int> visits(box.volume());
    for (unsigned group = map.first_group(); group < map.end_group(); ++group) {
      for (unsigned lane = 0; lane < ThreadMap::group_size; ++lane) {
        const Int3 foot = map.foot(group, lane);
        for_each_index(box & Box{foot, foot + Int3{1, 1, ThreadMap::depth}}, [&](Int3 index) {
          const Int3 at = index - box.lo;
          ++visits[at[0] + box.extent()[0] * (at[1] + box.extent()[1] * at[2])];
        });
      }
    }
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), box.volume());
  }
}

TEST(ThreadMap, LeavesOnlyTheLastGroupOfADenseBoxPartlyIdle) {
  using detail::ThreadMap;
  Dice dice(8);
  for (int trial = 0; trial < 100; ++trial) {
    const Box box = dice.box_in({{-40, -20, -5}, {30, 20, 9}});
    const ThreadMap map = ThreadMap::dense(box, dice.between(0, 100));
    unsigned thread = 0;
    const auto next_point = [&] {
      const unsigned group = map.first_group() + thread / ThreadMap::dense_group_size;
      return map.point(group, thread++ % ThreadMap::dense_group_size);
    };
    for_each_index(box, [&](Int3 index) { ASSERT_EQ(next_point(), index); });
    while (thread % ThreadMap::dense_group_size != 0) ASSERT_FALSE(box.contains(next_point()));
    EXPECT_EQ(map.first_group() + thread / ThreadMap::dense_group_size, map.end_group());
  }
}

}  // namespace
}  // namespace selvage::test
