// Checkpoints of format version 1, against the way that the program which wrote them went on.
// Never make these files anew: they stand for what users have stored.
#include "tests/support/resuming.hpp"

namespace selvage::test::released {
namespace {

Finished resume(const Workspace& workspace, const std::string& fixture, int last_step, int ranks) {
  return succeed(workspace,
                 {"--restart", source_folder() / "tests/fixtures" / fixture, "--set",
                  "Time/max_Timesteps=" + std::to_string(last_step)},
                 ranks);
}

void expect_particle(const Arguments& row, const std::string& id, Vec3 position) {
  EXPECT_EQ(row.at(0), id);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(std::stod(row.at(axis + 1)), position[axis], 1e-11);
  }
}

TEST(FormatVersion1, ParticlesResume) {
  const Workspace workspace;
  for (const int ranks : {1, 3}) resume(workspace, "version_1_particles", 40, ranks);
  succeed(workspace, {"compare", "out.000", "out.001"});

  const std::vector<double> masses = workspace.reduction("TotalMass");
  EXPECT_EQ(masses.size(), 20U);
  for (const double mass : masses) EXPECT_NEAR(mass, 84.461805555555557, 1e-12);
  EXPECT_NEAR(workspace.outputs().at(40), 0.051112041656800659, 1e-13);
  EXPECT_NEAR(workspace.reduction("KineticEnergy").back(), 9.9603457266064144, 1e-9);
  EXPECT_NEAR(workspace.reduction("StrainEnergy").back(), 49.550868538890569, 1e-9);
  const Table ball = table_of(workspace.csv("p.x_0"), ',');
  const Table block = table_of(workspace.csv("p.x_1"), ',');
  ASSERT_EQ(ball.size(), 23 + 1);
  ASSERT_EQ(block.size(), 80 + 1);
  expect_particle(ball[1], "8590065664",
                  {0.4006306328005905, 0.41954281447948416, 0.06523279851931474});
  expect_particle(block.back(), "4295294979",
                  {0.8826280466910812, 0.28769473700633025, 0.18927128825240852});
}

TEST(FormatVersion1, RefinedLevelsAreRestored) {
  const Workspace workspace;
  // One step too short to change anything, and before any regrid.
  succeed(workspace, Arguments{"--restart", source_folder() / "tests/fixtures/version_1_refined"} +
                         with_changes({"Time/max_Timesteps=5", "Time/override_restart_delt=1e-14",
                                       "AMR/Regridder/min_timestep_interval=100",
                                       "AMR/Regridder/max_timestep_interval=100"}));
  EXPECT_EQ(workspace.values("density", {"--level", "1"}).size(), 144U);
  const Values finest = workspace.values("density", {"--level", "2"});
  EXPECT_EQ(finest.size(), 304U);
  double squares = 0;
  for (const auto& entry : finest) squares += entry.second * entry.second;
  EXPECT_NEAR(squares, 310.05910899213865, 1e-8);
}

TEST(FormatVersion1, RefinedLevelsResume) {
  const Workspace workspace;
  for (const int ranks : {1, 3}) resume(workspace, "version_1_refined", 0, ranks);
  succeed(workspace, {"compare", "out.000", "out.001"});

  EXPECT_EQ(workspace.outputs().rbegin()->second, 0.1);
  for (const double mass : workspace.reduction("TotalMass")) EXPECT_NEAR(mass, 0.0625, 1e-15);
  for (const double energy : workspace.reduction("TotalEnergy")) {
    EXPECT_NEAR(energy, 0.17524480819702151, 1e-15);
  }
  // Along the x axis. The scheme may differ from the one that gave these.
  const std::array row{0.31279, 0.34689, 0.45236, 0.50175, 0.98192, 1.72060, 1.08888, 1.0};
  const Values density = workspace.values("density");
  for (int i = 0; i < std::ssize(row); ++i) {
    EXPECT_NEAR(density.at({i, 0, 0}), row.at(i), 0.1) << i;
  }
}

}  // namespace
}  // namespace selvage::test::released
