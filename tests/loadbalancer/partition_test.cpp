#include "partition.hpp"

#include <algorithm>

#include "checks.hpp"
#include "curve.hpp"
#include "inputs.hpp"

namespace selvage::test {
namespace {

void walk(const Stretch& stretch, std::vector<Int3>& path) {
  if (stretch.box().volume() == 1) path.push_back(stretch.box().lo);
  for (const Stretch& part : stretch.parts()) walk(part, path);
}

TEST(Curve, OnPowersOfTwoEveryMoveIsToANeighbour) {
  for (const Int3 extent : {Int3{8, 8, 8}, Int3{16, 16, 1}, Int3{32, 4, 4}}) {
    std::vector<Int3> path;
    walk(Stretch({{}, extent}, 0), path);
    for (std::size_t n = 1; n < path.size(); ++n) {
      ASSERT_EQ(dot(path[n] - path[n - 1], path[n] - path[n - 1]), 1) << "at " << n;
    }
  }
}

TEST(Curve, VisitsEachIndexOfAnyBoxOnce) {
  Dice dice(4);
  for (int trial = 0; trial < 50; ++trial) {
    const Stretch curve(dice.box_in({{-5, -5, -5}, {9, 9, 9}}), dice.between(0, 2));
    std::vector<Int3> path;
    walk(curve, path);
    ASSERT_EQ(std::ssize(path), curve.box().volume());
    for (int n = 0; n < std::ssize(path); ++n) ASSERT_EQ(curve.position_of(path[n]), n);
  }
}

std::int64_t heaviest_load(const std::vector<Block>& blocks, int ranks) {
  std::vector<std::int64_t> loads(ranks);
  for (const Block& block : blocks) loads.at(block.owner) += block.cells.volume();
  return *std::max_element(loads.begin(), loads.end());
}

TEST(Partition, CoversTheLevelAndBalancesToOnePatch) {
  Dice dice(5);
  for (int trial = 0; trial < 100; ++trial) {
    const Int3 cells = dice.between({1, 1, 1}, {40, 40, 40});
    const Int3 patches = dice.between({1, 1, 1}, cells);
    const Level level = level_of({{{{}, cells}, patches}, {{cells, cells * 2}, patches}});
    const int ranks = dice.between(1, 12);
    const std::vector<Block> blocks = partition(level, ranks);

    BoxSet left = level.cells();
    std::int64_t dealt = 0;
    for (const Block& block : blocks) {
      left -= block.cells;
      dealt += block.cells.volume();
    }
    EXPECT_TRUE(left.empty());
    EXPECT_EQ(dealt, level.cells().volume());
    double largest_patch = 1;
    for (int axis = 0; axis < 3; ++axis)
      largest_patch *= std::ceil(1.0 * cells[axis] / patches[axis]);
    EXPECT_LE(heaviest_load(blocks, ranks),
              1.01 * static_cast<double>(dealt) / ranks + largest_patch);
  }
}

TEST(Partition, BlocksStayFewHoweverManyPatchesThereAre) {
  const Level level = level_of({512, 512, 512}, {64, 64, 64});
  for (const int ranks : {1, 2, 4, 8, 64}) EXPECT_EQ(std::ssize(partition(level, ranks)), ranks);
  for (const int ranks : {3, 5, 7, 100}) {
    const std::vector<Block> blocks = partition(level, ranks);
    EXPECT_LE(std::ssize(blocks), 12 * ranks);
    EXPECT_LE(heaviest_load(blocks, ranks), 1.01 * 512 * 512 * 512 / ranks);
  }
}

TEST(Partition, RanksMayOutnumberPatches) {
  const std::vector<Block> blocks = partition(level_of({4, 4, 4}, {2, 1, 1}), 5);
  ASSERT_EQ(blocks.size(), 2U);
  EXPECT_NE(blocks[0].owner, blocks[1].owner);
}

}  // namespace
}  // namespace selvage::test
