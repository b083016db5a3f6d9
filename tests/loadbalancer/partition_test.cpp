#include "loadbalancer/partition.hpp"

#include <algorithm>
#include <numeric>

#include "loadbalancer/curve.hpp"
#include "loadbalancer/curve_order.hpp"
#include "tests/loadbalancer/exhaustive_cut.hpp"
#include "tests/loadbalancer/owners.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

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
    std::int64_t assigned = 0;
    for (const Block& block : blocks) {
      left -= block.cells;
      assigned += block.cells.volume();
    }
    EXPECT_TRUE(left.empty());
    EXPECT_EQ(assigned, level.cells().volume());
    double largest_patch = 1;
    for (int axis = 0; axis < 3; ++axis)
      largest_patch *= std::ceil(1.0 * cells[axis] / patches[axis]);
    EXPECT_LE(heaviest_load(blocks, ranks),
              1.01 * static_cast<double>(assigned) / ranks + largest_patch);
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

std::vector<float> random_costs(Dice& dice, const Level& level, int least, int most) {
  std::vector<float> costs(level.patch_count());
  for (float& cost : costs) cost = static_cast<float>(dice.between(least, most));
  return costs;
}

std::vector<double> times_of(const Costs& costs, const std::vector<double>& speeds, Order order) {
  std::vector<double> times(speeds.size());
  for (const Block& block : partition(costs, speeds, order)) {
    times.at(block.owner) += costs.of(block.grid_box, block.patches) / speeds[block.owner];
  }
  return times;
}

std::vector<std::int64_t> patches_in_order(const Costs& costs, Order order) {
  std::vector<std::int64_t> one_each(costs.level().patch_count());
  std::iota(one_each.begin(), one_each.end(), 1);
  std::vector<std::int64_t> patches;
  for (const Block& block : CurveOrder(costs, order).blocks(one_each)) {
    patches.push_back(costs.level().patch_id(block.grid_box, block.patches.lo));
  }
  return patches;
}

TEST(Partition, IsWithinOnePercentOfTheBestCut) {
  Dice dice(24);
  for (int trial = 0; trial < 300; ++trial) {
    const bool many_patches_a_rank = trial % 10 == 0;
    const Level level = random_level(dice, many_patches_a_rank ? 14 : 5);
    std::vector<float> by_patch = random_costs(dice, level, 0, dice.pick<int>({1, 1000}));
    by_patch[dice.between(0, static_cast<int>(by_patch.size()) - 1)] = dice.one_in(4) ? 1e6 : 1;
    const Costs costs(level, by_patch);
    const auto speeds = random_speeds(dice, dice.between(1, many_patches_a_rank ? 4 : 30));
    const Order order = dice.one_in(3) ? Order::number : Order::curve;

    const std::vector<int> owners = owners_of(level, partition(costs, speeds, order));
    std::vector<double> loads;
    std::vector<int> owners_in_order;
    for (const std::int64_t patch : patches_in_order(costs, order)) {
      loads.push_back(by_patch[patch]);
      owners_in_order.push_back(owners[patch]);
    }
    EXPECT_TRUE(std::is_sorted(owners_in_order.begin(), owners_in_order.end()));
    EXPECT_TRUE(order == Order::curve || owners == owners_in_order);
    const std::vector<double> times = times_of(costs, speeds, order);
    ASSERT_LE(*std::max_element(times.begin(), times.end()),
              1.01 * exhaustive_bottleneck(loads, speeds))
        << "in trial " << trial;
  }
}

TEST(CurveOrder, AnswersAsItsListDoes) {
  Dice dice(27);
  for (int trial = 0; trial < 30; ++trial) {
    const Level level = random_level(dice, 6);
    const Costs costs(level, random_costs(dice, level, 0, 2));
    const CurveOrder curve_order(costs, dice.one_in(2) ? Order::number : Order::curve);
    const ListedChain listed = curve_order.listed();
    for (std::int64_t position = 0; position <= listed.size(); ++position) {
      const std::int64_t load = listed.load_before(position);
      ASSERT_EQ(curve_order.load_before(position), load);
      const ChainLink link = curve_order.link_beyond(load, 0);
      const ChainLink expected = listed.link_beyond(load, position);
      ASSERT_EQ(std::tie(link.position, link.before, link.after),
                std::tie(expected.position, expected.before, expected.after));
    }
  }
}

TEST(Partition, StarvesNoRank) {
  Dice dice(25);
  const Level level = level_of({16, 16, 16}, {16, 16, 16});
  const std::vector speeds(200, 1.0);
  std::vector<float> by_patch = random_costs(dice, level, 1, 9);
  const double even = std::accumulate(by_patch.begin(), by_patch.end(), 0.0) / 200;
  for (const double time : times_of(Costs(level, by_patch), speeds, Order::curve)) {
    EXPECT_GT(time, 0.85 * even);
  }
  for (const int huge : {0, 2000, 4095}) {
    std::vector<float> lopsided = by_patch;
    lopsided[huge] = 1e5;
    for (const double time : times_of(Costs(level, lopsided), speeds, Order::number)) {
      EXPECT_GT(time, 0);
    }
  }
}

TEST(Partition, ASmallChangeOfCostsMovesFewPatches) {
  Dice dice(28);
  const Level level = level_of({32, 32, 32}, {32, 32, 32});
  for (const int ranks : {7, 100, 1000}) {
    const std::vector speeds(ranks, 1.0);
    std::vector<float> by_patch = random_costs(dice, level, 500, 1500);
    const std::vector<int> before = owners_of(level, partition(Costs(level, by_patch), speeds));
    for (float& cost : by_patch) cost += static_cast<float>(dice.between(-10, 10));
    const std::vector<int> after = owners_of(level, partition(Costs(level, by_patch), speeds));
    const int moved = std::inner_product(before.begin(), before.end(), after.begin(), 0,
                                         std::plus(), std::not_equal_to());
    EXPECT_LT(moved, level.patch_count() / 50) << "on " << ranks << " ranks";
  }
}

TEST(Partition, ListsNoPatchesOfAnEnormousGrid) {
  const Level level = level_of(Int3::filled(80'000), Int3::filled(10'000));
  const std::vector<Block> blocks = partition(level, 7);
  EXPECT_LE(std::ssize(blocks), 12 * 7);
  EXPECT_LE(heaviest_load(blocks, 7), 1.01 * static_cast<double>(level.cells().volume()) / 7);
}

TEST(Partition, NeedsPositiveSpeedsOfAnyScale) {
  const Level level = level_of({4, 4, 4}, {4, 1, 1});
  const Costs costs(level);
  for (const double scale : {1e-310, 1.0, 5e307}) {
    EXPECT_EQ(owners_of(level, partition(costs, std::array{scale, 3 * scale})),
              (std::vector{0, 1, 1, 1}));
  }
  for (const std::vector<double>& bad : {std::vector<double>{}, {1, 0}, {1, NAN}}) {
    EXPECT_TRUE(refuses<std::invalid_argument>([&] { partition(costs, bad); }, {"speed"}));
  }
}

}  // namespace
}  // namespace selvage::test
