#include <cmath>

#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

std::string tsunami_input() { return source_folder() / "examples/tsunami/tsunami.ups"; }

const Arguments small_sea{"Grid/Level/Box/resolution=[32,16,1]"};

void expect_volume_and_depth(const Workspace& workspace) {
  const std::vector<double> volumes = workspace.reduction("volume");
  ASSERT_GT(volumes.size(), 10U);
  EXPECT_NEAR(std::ranges::min(volumes), std::ranges::max(volumes), 1e-13 * volumes[0]);
  EXPECT_GT(std::ranges::min(workspace.reduction("least_depth")), -1e-15);
}

int regrids_of(const Finished& run) {
  const std::size_t end = run.out.find(" regrids;");
  return end == std::string::npos ? 0 : std::stoi(run.out.substr(run.out.rfind(' ', end - 1)));
}

TEST(TsunamiExample, KeepsALakeAtRestWhileTheLevelsCrossItsShores) {
  const Workspace workspace("tsunami");
  const Finished run = workspace.simulate(
      tsunami_input(),
      small_sea + Arguments{"tsunami/surface=0", "tsunami/refine_where=1 - abs(x - 20 - 6 * t)",
                            "Time/maxTime=3", "AMR/Regridder/cell_regrid_dilation=[0,0,0]"});
  EXPECT_GT(regrids_of(run), 5) << run.out;
  expect_volume_and_depth(workspace);
  EXPECT_EQ(std::ranges::max(workspace.reduction("runup")), 0);
  for (const char* level : {"0", "1", "2"}) {
    double fastest = -1;
    for (const auto& [cell, momentum] : workspace.values("momentum", {"--level", level})) {
      fastest = std::max(fastest, std::abs(momentum));
    }
    EXPECT_NEAR(fastest, 0, 1e-14) << "level " << level;
  }
}

/// The levels ignore the wave, so their edges cut through it on the shores.
TEST(TsunamiExample, KeepsItsVolumeAndDepthWithTheSameBitsOnAnyDecompositionAndAfterARestart) {
  const Workspace workspace("tsunami");
  const Arguments wave = small_sea + Arguments{"tsunami/surface=x > 22 ? 0 : 1",
                                               "tsunami/refine_slope=100",
                                               "tsunami/refine_where=0.5 - abs(y - 2 - 5 * t)",
                                               "Time/maxTime=3",
                                               "AMR/Regridder/cell_regrid_dilation=[0,0,0]",
                                               "DataArchiver/checkpoint/@timestepInterval=30"};
  EXPECT_GT(regrids_of(workspace.simulate(tsunami_input(), wave)), 5);
  expect_volume_and_depth(workspace);
  EXPECT_GT(std::ranges::max(workspace.reduction("runup")), 0.3);

  const Arguments other{tsunami_input(), "--set", "DataArchiver/filebase=other", "--devices",
                        two_devices()};
  succeed(workspace, other + with_changes(wave + Arguments{"Grid/Level/Box/patches=[8,4,1]"}), 2);
  succeed(workspace, {"compare", "out", "other"});
  succeed(workspace, {"--restart", "other.000", "--checkpoint", "0"});
  succeed(workspace, {"compare", "out", "other", "--common-steps"});
}

/// Against Ritter's solution for water of depth 1 behind a dam at x = 20, on a dry plain.
double dam_break_error(int length, int levels) {
  const Workspace workspace("tsunami");
  std::string plain;
  for (int node = 0; node < 21 * 11; ++node) plain += " 0";
  workspace.simulate(tsunami_input(),
                     {"tsunami/bed/values=" + plain, "tsunami/surface=x > 20 ? 0 : 1",
                      "tsunami/refine_slope=0.002", "Time/maxTime=2",
                      fmt::format("Grid/Level/Box/resolution=[{},4,1]", length),
                      fmt::format("AMR/Regridder/max_levels={}", levels)});
  expect_volume_and_depth(workspace);
  const double wave = std::sqrt(9.81);
  const Values depths = workspace.values("depth");
  double error = 0;
  for (const auto& [cell, depth] : depths) {
    const double speed = std::clamp(((cell[0] + 0.5) * 40 / length - 20) / 2, -wave, 2 * wave);
    error += std::abs(depth - std::pow((2 * wave - speed) / (3 * wave), 2));
  }
  return error / static_cast<double>(depths.size());
}

TEST(TsunamiExample, IsAsNearTheExactDamBreakAsItsFinestUniformGrid) {
  const double adaptive = dam_break_error(64, 3);
  EXPECT_LT(adaptive, 0.01);
  EXPECT_LT(adaptive, 0.5 * dam_break_error(64, 1));
  EXPECT_NEAR(adaptive / dam_break_error(256, 1), 1, 0.1);
}

}  // namespace
}  // namespace selvage::test
