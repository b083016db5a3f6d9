#include "scheduler/backend/gpu_map.hpp"

#include "simulation/resources/device_set.hpp"
#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

using Shares = std::vector<std::vector<int>>;

const GpuView from_left{{"a", true}, {"b", true}, {"c", false}, {"d", false}};
const GpuView from_right{{"a", false}, {"b", false}, {"c", true}, {"d", true}};

TEST(GpuMap, RanksTakeTheirNearestGpus) {
  EXPECT_EQ(assign_gpus({from_right, from_left, from_right, from_left}, true),
            (Shares{{2}, {0}, {3}, {1}}));
  EXPECT_EQ(assign_gpus({from_right, from_left}, true), (Shares{{2, 3}, {0, 1}}));
  EXPECT_EQ(assign_gpus({from_right, from_left}, false), (Shares{{2}, {0}}));
  EXPECT_EQ(assign_gpus({from_right}, true), (Shares{{2, 3, 0, 1}}));
}

TEST(GpuMap, AFarGpuIsBetterThanSharing) {
  EXPECT_EQ(assign_gpus(std::vector(6, from_left), true), (Shares{{0}, {1}, {2}, {3}, {0}, {1}}));
  EXPECT_EQ(assign_gpus({from_left, {{"a", false}}}, false), (Shares{{1}, {0}}));
}

TEST(GpuMap, TheLauncherMayShowEachRankItsOwn) {
  EXPECT_EQ(assign_gpus({{{"a", true}}, {{"b", false}}}, true), (Shares{{0}, {0}}));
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

TEST(GpuMap, ARankTakesTheGpuOfItsNumberBeforeMpiUnlessAnotherIsNearer) {
  EXPECT_EQ(gpu_before_mpi(from_left, 1, false), 1);
  EXPECT_EQ(gpu_before_mpi(from_right, 7, false), 3);
  EXPECT_EQ(gpu_before_mpi(from_right, 1, false), std::nullopt);
  EXPECT_EQ(gpu_before_mpi(from_right, 1, true), 1);
  EXPECT_EQ(gpu_before_mpi({{"a", false}}, 2, false), 0);
}

TEST(GpuMap, AGpuThatWasTakenBeforeMpiIsKept) {
  std::vector views{from_left, from_right, from_left, from_right};
  views[0][0].is_taken = views[3][3].is_taken = true;
  EXPECT_EQ(assign_gpus(views, true), (Shares{{0}, {2}, {1}, {3}}));
  views = {from_left, from_right};
  views[0][0].is_taken = views[1][1].is_taken = true;
  const Shares shares = assign_gpus(views, true);
  EXPECT_EQ(shares[0].at(0), 0);
  EXPECT_EQ(shares[1], (std::vector{1, 2}));
}

}  // namespace
}  // namespace selvage::test
