#include "loadbalancer/shares.hpp"

#include "loadbalancer/partition.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

TEST(Shares, CoverTheBlocksOnceAndInProportion) {
  Dice dice(11);
  for (int trial = 0; trial < 50; ++trial) {
    const Int3 patches = dice.between(Int3::filled(1), Int3::filled(9));
    const Level level = level_of(patches * 4, patches);
    std::vector<Share> shares;
    double total = 0;
    for (int device = host; device < 3; ++device) {
      total +=
          shares.emplace_back(Share{{device}, dice.between(device == 0 ? 1 : 0, 9) * 1.0}).weight;
    }
    BoxSet covered;
    std::map<int, double> cells;
    for (const Block& block : share_out(level, partition(level, 1), shares)) {
      EXPECT_TRUE((covered & block.cells).empty());
      covered |= block.cells;
      cells[block.home.device] += static_cast<double>(block.cells.volume());
    }
    const auto all = static_cast<double>(level.cells().volume());
    EXPECT_EQ(covered.volume(), all);
    for (const Share& share : shares) {
      const double wanted = all * share.weight / total;
      EXPECT_NEAR(cells[share.home.device], wanted, wanted == 0 ? 0 : 64 + 0.04 * wanted);
    }
  }
}

TEST(Shares, AreSlabsWhereThosePartEvenly) {
  const Level level = level_of({64, 64, 64}, {8, 8, 8});
  const std::array shares{Share{{0}, 3}, Share{{1}, 1}};
  const std::vector<Block> blocks = share_out(level, partition(level, 1), shares);
  ASSERT_EQ(blocks.size(), 2U);
  EXPECT_EQ(blocks[1].cells, (Box{{0, 0, 48}, {64, 64, 64}}));
}

TEST(Shares, FollowTheCostsUnlessThereAreNone) {
  const Level level = level_of({8, 8, 64}, {1, 1, 8});
  const Costs costs(level, std::array<float, 8>{3, 1, 1, 1, 0, 0, 0, 0});
  const std::array shares{Share{{0}, 1}, Share{{1}, 1}};
  const std::vector<Block> halves = partition(level, 2);
  EXPECT_EQ(share_out(costs, std::span(halves).first(1), shares).at(0).cells.hi[2], 8);
  EXPECT_EQ(share_out(costs, std::span(halves).last(1), shares).at(0).cells.hi[2], 48);
}

}  // namespace
}  // namespace selvage::test
