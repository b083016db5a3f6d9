#include "core/grid/layout.hpp"

#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

TEST(Layout, FindsBlocksByOwnerAndPlaceHoweverTheyAreListed) {
  Dice dice(26);
  const Level level = level_of({20, 20, 20}, {20, 20, 20});
  std::vector<Block> blocks;
  for (int count = 0; count < 70; ++count) {
    const Layout layout(level, blocks);
    const int rank = dice.between(0, 5);
    const Box window = dice.box_in(level.grid().cells);
    std::vector<int> owned;
    std::vector<int> within;
    for (int block = 0; block < count; ++block) {
      if (blocks[block].owner == rank) owned.push_back(block);
      if (blocks[block].cells.overlaps(window)) within.push_back(block);
    }
    EXPECT_EQ(layout.owned_by(rank), owned);
    EXPECT_EQ(layout.within(window), within);
    const Box cells = dice.box_in(level.grid().cells);
    blocks.push_back({0, cells, cells, dice.between(0, 4)});
  }
}

}  // namespace
}  // namespace selvage::test
