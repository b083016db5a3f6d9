// Uintah's wave on a level that covers only the pulse.
#include <cmath>

#include "resuming.hpp"

namespace selvage::test {
namespace {

Arguments flat_pulse(const std::string& resolution) {
  return {"Grid/Level/Box/resolution=" + resolution,
          "Grid/Level/Box/patches=1 1 1",
          "Grid/Level/Box/lower=-0.5 -0.5 0",
          "Grid/Level/Box/upper=0.5 0.5 1",
          "Wave/radius=0.06",
          "Time/maxTime=0.1",
          "Time/end_at_max_time_exactly=true",
          "DataArchiver/outputLastTimestep=true"};
}

Arguments regridded_pulse() {
  const std::string regridder = "AMR/Regridder/";
  return flat_pulse("32 32 1") +
         Arguments{regridder + "max_levels=2", regridder + "cell_refinement_ratio=[[2,2,1]]",
                   regridder + "min_patch_size=[[8,8,1]]", regridder + "min_boundary_cells=1 1 0"};
}

TEST(WaveLevels, ALevelThatFollowsThePulseActsLikeAWholeOne) {
  const Workspace workspace;
  workspace.simulate(shipped_input("wave"), flat_pulse("64 64 1"));
  const Values expected = workspace.values("phi");
  workspace.simulate(shipped_input("wave"),
                     regridded_pulse() + Arguments{"Wave/refine_threshold=0.1"});
  const Values found = workspace.values("phi", {"--level", "1"});
  EXPECT_GT(found.size(), workspace.values("phi", {"--level", "1", "--step", "0"}).size());
  EXPECT_LT(found.size(), expected.size() * 2 / 3);
  const double height = std::pow(0.06, -3);
  for (const auto& [cell, value] : found) EXPECT_NEAR(value, expected.at(cell), 1e-4 * height);
}

TEST(WaveLevels, SubcycledStagesGetANotice) {
  for (const bool is_locked : {false, true}) {
    const Arguments changes{"Wave/refine_threshold=1",
                            is_locked ? "AMR/useLockStep=true" : "AMR/useLockStep=false"};
    const Finished run =
        Workspace().simulate(shipped_input("wave"), regridded_pulse() + changes, 1, {"--check"});
    EXPECT_EQ(run.errors.find("does not converge") == std::string::npos, is_locked);
  }
}

TEST(WaveLevels, TheThresholdGoesWithARegridder) {
  const Workspace workspace;
  const Finished lacking =
      workspace.run(Arguments{shipped_input("wave")} + with_changes(regridded_pulse()));
  EXPECT_EQ(lacking.status, 2);
  EXPECT_TRUE(mentions(lacking.errors, {"<refine_threshold> is missing"}));
  const Finished idle =
      workspace.simulate(shipped_input("wave"), {"Wave/refine_threshold=1"}, 1, {"--check"});
  EXPECT_TRUE(mentions(idle.errors, {"<refine_threshold> has no effect"}));
}

}  // namespace
}  // namespace selvage::test
