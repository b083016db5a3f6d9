// The first state of euler, with objects that are small or lost.
#include "tests/components/euler/euler.hpp"
#include "tests/support/problems.hpp"

namespace selvage::test::euler {
namespace {

Problem square_with(const std::string& objects) {
  return {"<density>1</density><pressure>1</pressure>" + objects, 1e-5, {16, 16, 1}, {0, 0, 1}};
}

TEST(EulerObjects, TheFirstGridIsRefinedAroundOneBetweenTheSamples) {
  const Workspace workspace;
  Problem problem = square_with(disc(0.5, 0.5, 0.008, "<pressure>1000</pressure>"));
  problem.blocks = regridder(5, {2, 2, 1}, {8, 8, 1});
  problem.run(workspace);
  const std::vector<double> energy = workspace.reduction("TotalEnergy");
  EXPECT_NEAR(energy[0], 2.5 + 2.5 * 999 * std::numbers::pi * 0.008 * 0.008, 1e-3);
  expect_conservation(workspace);
  EXPECT_LE(workspace.values("density", {"--level", "4", "--step", "0"}).size(), 16U * 16);
  problem.patches = {4, 2, 1};
  problem.run(workspace, {}, 2);
  EXPECT_EQ(workspace.reduction("TotalEnergy"), energy);
}

TEST(EulerObjects, AnEnergyIsAllThereOnAnyLevels) {
  const Workspace workspace;
  // The gas around them has next to none. The second straddles the edge of the fixed level.
  Problem problem = square_with(disc(0.375, 0.375, 0.004, "<energy>2</energy>") +
                                disc(0.55, 0.5, 0.15, "<energy>3</energy>"));
  const Arguments changes{"Euler/pressure=1e-14", "Euler/pressure_jump=0", "Euler/samples=4"};
  problem.blocks = regridder(3, {2, 2, 1}, {4, 4, 1});
  problem.run(workspace, changes);
  EXPECT_NEAR(workspace.reduction("TotalEnergy")[0], 5, 1e-12);
  problem.blocks = R"(<AMR type="StaticGridML"/>)";
  problem.finer_levels = "<Level>" + grid_box({0.25, 0.25, 0}, {0.5, 0.5, 1}, {16, 16, 1}) +
                         "<periodic>0 0 1</periodic></Level>";
  problem.run(workspace, changes);
  EXPECT_NEAR(workspace.reduction("TotalEnergy")[0], 5, 1e-12);
}

TEST(EulerObjects, OneThatGetsNothingIsRefused) {
  const std::string hot = "<pressure>9</pressure>";
  std::vector<Problem> problems{square_with(disc(0.5, 0.5, 0.008, hot)),
                                square_with(disc(2, 0.5, 0.3, hot)),
                                square_with(disc(0.5, 0.5, 0.1, hot) + disc(0.5, 0.5, 0.2, hot)),
                                square_with(disc(0.5, 0.5, 0.001, hot)),
                                square_with(disc(0.75, 0.75, 0.2, hot)),
                                square_with(disc(0.75, 0.75, 0.008, hot))};
  problems[3].blocks = regridder(2, {2, 2, 1}, {4, 4, 1});
  problems[4].boxes =
      grid_box({}, {1, 0.5, 1}, {16, 8, 1}) + grid_box({0, 0.5, 0}, {0.5, 1, 1}, {8, 8, 1});
  problems[5].blocks = R"(<AMR type="StaticGridML"/>)";
  problems[5].finer_levels = "<Level>" + grid_box({0.25, 0.25, 0}, {0.5, 0.5, 1}, {16, 16, 1}) +
                             "<periodic>0 0 1</periodic></Level>";
  const Workspace workspace;
  for (const Problem& problem : problems) {
    workspace.write("in.ups", problem.text());
    const Verdict verdict = verdict_on(workspace.path() / "in.ups");
    ASSERT_EQ(verdict.faults.size(), 1U) << problem.text();
    EXPECT_TRUE(mentions(verdict.faults[0], {"would vanish"}));
  }
}

}  // namespace
}  // namespace selvage::test::euler
