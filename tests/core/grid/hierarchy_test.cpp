#include "core/grid/layout.hpp"
#include "loadbalancer/partition.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

TEST(Hierarchy, CoversEachFinerCellOnceAndNoOther) {
  const Level base = level_of({{{{0, 0, 0}, {5, 3, 3}}}, {{{5, 0, 0}, {9, 7, 2}}}});
  Hierarchy levels(base);
  const Int3 ratio{2, 2, 3};
  const Level& coarse = levels[levels.coarsen(0, ratio)];
  BoxSet covering;
  for (const Box& box : base.cells()) {
    for_each_index(box, [&](Int3 cell) {
      covering |= Box{coarse_index(cell, ratio), coarse_index(cell, ratio) + Int3::filled(1)};
    });
  }
  std::int64_t cells = 0;
  for (const GridBox& box : coarse.boxes()) cells += box.cells.volume();
  EXPECT_EQ(cells, covering.volume());
  EXPECT_TRUE((covering - coarse.cells()).empty());
  EXPECT_EQ(levels.coarsen(0, ratio), 1);
  EXPECT_EQ(coarse_index({-1, -2, -4}, ratio), (Int3{-1, -1, -2}));
}

TEST(CoarseBlocks, StayWithTheirCellsUntilTheyAreSmallAndThenLeaveRanksOut) {
  const Level base = level_of({255, 256, 258}, {8, 8, 8});
  Hierarchy levels(base);
  for (int level = 0; level < 5; ++level) levels.coarsen(level, {2, 2, 2});
  const Layout layout(levels, partition(base, 512));
  std::vector<int> busy_ranks;
  for (int level = 0; level < levels.size(); ++level) {
    BoxSet covered;
    std::int64_t cells = 0;
    int& busy = busy_ranks.emplace_back();
    for (int rank = 0; rank < 512; ++rank) {
      const std::vector<int> blocks = layout.owned_by(rank, level);
      busy += blocks.empty() ? 0 : 1;
      for (const int block : blocks) {
        covered |= layout[block].cells;
        cells += layout[block].cells.volume();
        if (level != 1) continue;
        const Int3 first = layout[block].cells.lo * 2;
        EXPECT_EQ(layout[layout.within({first, first + Int3::filled(1)}).at(0)].owner, rank);
      }
    }
    EXPECT_EQ(cells, levels[level].cells().volume());
    EXPECT_TRUE((levels[level].cells() - covered).empty());
  }
  EXPECT_EQ(busy_ranks, (std::vector{512, 512, 12, 2, 1, 1}));
}

}  // namespace
}  // namespace selvage::test
