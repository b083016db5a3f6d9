#include "gpu_map.hpp"

#include "checks.hpp"
#include "equipment.hpp"

namespace selvage::test {
namespace {

using Shares = std::vector<std::vector<int>>;

const GpuView from_left{{"a", true}, {"b", true}, {"c", false}, {"d", false}};
const GpuView from_right{{"a", false}, {"b", false}, {"c", true}, {"d", true}};

TEST(GpuMap, RanksTakeTheirNearestGpus) {
  EXPECT_EQ(deal_gpus({from_right, from_left, from_right, from_left}, true),
            (Shares{{2}, {0}, {3}, {1}}));
  EXPECT_EQ(deal_gpus({from_right, from_left}, true), (Shares{{2, 3}, {0, 1}}));
  EXPECT_EQ(deal_gpus({from_right, from_left}, false), (Shares{{2}, {0}}));
  EXPECT_EQ(deal_gpus({from_right}, true), (Shares{{2, 3, 0, 1}}));
}

TEST(GpuMap, AFarGpuIsBetterThanSharing) {
  EXPECT_EQ(deal_gpus(std::vector(6, from_left), true), (Shares{{0}, {1}, {2}, {3}, {0}, {1}}));
  EXPECT_EQ(deal_gpus({from_left, {{"a", false}}}, false), (Shares{{1}, {0}}));
}

TEST(GpuMap, TheLauncherMayShowEachRankItsOwn) {
  EXPECT_EQ(deal_gpus({{{"a", true}}, {{"b", false}}}, true), (Shares{{0}, {0}}));
}

TEST(GpuMap, TheLaunchersNumberCountsWhereMpiSeesEachRankAlone) {
  for (int rank = 0; rank < 6; ++rank) {
    EXPECT_EQ(choose_gpus({from_right}, 0, LocalRank{rank, 6}, true), std::vector{rank % 4});
  }
}

TEST(GpuMap, SharingIsWorseBesideAnIdleGpu) {
  EXPECT_EQ(sharing_warning({"a ", "b c "}, 4), "");
  EXPECT_TRUE(mentions(sharing_warning({"a ", "a ", "b "}, 2), {"share a GPU", "take turns"}));
  EXPECT_TRUE(mentions(sharing_warning({"a ", "a "}, 4), {"share a GPU", "3 GPUs that none"}));
}

}  // namespace
}  // namespace selvage::test
