#include "core/grid/layout.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

const Box room{{-3, -3, -3}, {4, 4, 4}};

int times_held(const BoxSet& set, Int3 index) {
  return static_cast<int>(
      std::count_if(set.begin(), set.end(), [&](const Box& box) { return box.contains(index); }));
}

TEST(BoxSet, AlgebraAgreesWithLogicAtEveryIndex) {
  Dice dice(1);
  for (int trial = 0; trial < 100; ++trial) {
    const std::array boxes{dice.box_in(room), dice.box_in(room), dice.box_in(room),
                           dice.box_in(room), dice.box_in(room)};
    BoxSet set = ((BoxSet(boxes[0]) | boxes[1]) - boxes[2]) | (BoxSet(boxes[3]) & BoxSet(boxes[4]));
    if (trial % 2 == 0) set.coalesce();
    std::int64_t volume = 0;
    for_each_index(room, [&](Int3 index) {
      const auto in = [&](int n) { return boxes[n].contains(index); };
      const int expected = ((in(0) || in(1)) && !in(2)) || (in(3) && in(4)) ? 1 : 0;
      ASSERT_EQ(times_held(set, index), expected) << "trial " << trial;
      volume += expected;
    });
    EXPECT_EQ(set.volume(), volume);
  }
}

TEST(Layout, TheIndexFindsWhatASearchOfAllBlocksDoes) {
  const Level level = level_of({20, 18, 9}, {7, 5, 3});
  std::vector<Block> blocks;
  for_each_index(level.boxes()[0].patches(), [&](Int3 patch) {
    const Box patches{patch, patch + Int3::filled(1)};
    blocks.push_back({0, patches, level.boxes()[0].cells_of(patches), 0});
  });
  const Layout layout(level, blocks);
  Dice dice(2);
  for (int trial = 0; trial < 100; ++trial) {
    const Box window = dice.box_in(level.grid().cells.grown({2, 2, 2}));
    std::vector<int> expected;
    for (int block = 0; block < std::ssize(blocks); ++block) {
      if (blocks[block].cells.overlaps(window)) expected.push_back(block);
    }
    EXPECT_EQ(layout.within(window), expected);
  }
}

}  // namespace
}  // namespace selvage::test
