// The component incompressible on static and on adaptive levels.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <numbers>

#include "tests/components/changed_input.hpp"
#include "tests/support/resuming.hpp"

namespace selvage::test::flow_levels {
namespace {

void expect_no_divergence_and_no_loss(const Workspace& workspace) {
  for (const double divergence : workspace.reduction("max_divergence")) ASSERT_LT(divergence, 1e-8);
  const std::vector<double> totals = workspace.reduction("total_scalar");
  for (const double total : totals) ASSERT_NEAR(total, totals.front(), 1e-12);
}

/// Of the drifting vortex, in the middle of which lies a level that is twice as fine.
double error_of_u(int level, int cells) {
  using std::numbers::pi;
  const std::string size = fmt::format("resolution=[{0}, {0}, 1]", cells);
  const Workspace workspace;
  workspace.simulate(
      shipped_input("taylor_green"),
      {"AMR/@type=StaticGridML", "Grid/Level[1]/Box/" + size, "Grid/Level[2]/Box/" + size,
       fmt::format("Grid/Level[2]/Box/lower=[{0}, {0}, 0]", pi / 4),
       fmt::format("Grid/Level[2]/Box/upper=[{0}, {0}, {1}]", 5 * pi / 4, 2 * pi),
       "Grid/Level[2]/periodic=[1, 1, 1]", "DataArchiver/save[1]/@label=u", "Time/maxTime=0.5"});
  expect_no_divergence_and_no_loss(workspace);
  const double h = 2 * pi / (cells << level);
  const Values found = workspace.values("u", {"--level", std::to_string(level)});
  EXPECT_EQ(found.size(), cells * (cells + level));  // The fine level has its high faces too.
  double squares = 0;
  for (const auto& [face, u] : found) {
    const double exact = 0.5 + std::sin(face[0] * h - 0.25) *
                                   std::cos((face[1] + 0.5) * h - 0.125) *
                                   std::exp(-2 * 0.02 * 0.5);
    squares += (u - exact) * (u - exact);
  }
  return std::sqrt(squares / static_cast<double>(found.size()));
}

TEST(FlowOnLevels, AVortexConvergesAcrossAStaticLevel) {
  for (const int level : {0, 1})
    EXPECT_GT(std::log2(error_of_u(level, 16) / error_of_u(level, 32)), 1.8) << level;
}

TEST(FlowOnLevels, AdaptiveOnesKeepItFreeOfDivergenceAndHaveTheSameBitsAnywhere) {
  const Workspace workspace;
  const Arguments brief{"Time/max_Timesteps=24",
                        "Time/maxTime=0",
                        "AMR/Regridder/max_timestep_interval=3",
                        "DataArchiver/checkpoint/@timestepInterval=16",
                        "DataArchiver/checkpoint/@cycle=0",
                        "AMR/Regridder/min_patch_size=[[4, 4, 1]]"};
  workspace.simulate(shipped_input("vortex_pair"), brief, 1, {"--report", "report"});
  EXPECT_GE(nlohmann::json::parse(workspace.read("report"))["regrids"], 2);
  expect_no_divergence_and_no_loss(workspace);
  succeed(workspace, {"--restart", "out.000", "--checkpoint", "0"}, 2);
  expect_rest_of(workspace, "out.000", "out.001", 17, -1);
}

TEST(FlowOnLevels, ARegridderNeedsAThreshold) {
  EXPECT_TRUE(mentions(faults_of_changed("vortex_pair", {"Incompressible/refine_vorticity="}),
                       {"nothing says where to refine", "<refine_vorticity>"}));
}

}  // namespace
}  // namespace selvage::test::flow_levels
