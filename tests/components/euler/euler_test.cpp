// Gas dynamics on one level.
#include "tests/components/euler/euler.hpp"

namespace selvage::test::euler {
namespace {

/// Of the density and of the pressure.
std::pair<double, double> errors_of(const Tube& tube, int axis, int cells) {
  const Workspace workspace;
  tube.along(axis, cells).run(workspace);
  const auto exact = [&](Int3 cell) { return tube.at((cell[axis] + 0.5) / cells); };
  return {mean_error(workspace.values("density"), [&](Int3 at) { return exact(at).density; }),
          mean_error(workspace.values("pressure"), [&](Int3 at) { return exact(at).pressure; })};
}

TEST(Euler, SodsTubeConvergesAlongEachAxis) {
  const auto coarse = errors_of({}, 0, 100);
  EXPECT_LT(coarse.first, 0.005);
  for (int axis = 0; axis < 3; ++axis) {
    const auto fine = errors_of({}, axis, 400);
    EXPECT_LT(fine.first, coarse.first / 3);
    EXPECT_LT(fine.second, coarse.second / 3);
  }
}

TEST(Euler, TheShippedTubeHasTheExactVelocity) {
  const Workspace workspace;
  workspace.simulate(shipped_input("sod"), {});
  const auto exact = [](Int3 cell) { return Tube{}.at((cell[0] + 0.5) / 400).speed; };
  EXPECT_LT(mean_error(workspace.values("velocity"), exact), 0.003);
}

TEST(Euler, SurvivesANearVacuumAndAStrongShock) {
  EXPECT_LT(errors_of({{1, -2, 0.4}, {1, 2, 0.4}, 0.15}, 0, 200).first, 0.006);
  EXPECT_LT(errors_of({{1, 0, 1000}, {1, 0, 0.01}, 0.012}, 0, 200).first, 0.07);
}

TEST(Euler, ASmoothWaveConvergesAtSecondOrder) {
  const Wave wave{.periods = {1, 1, 1}, .end = 0.2};
  const auto error_on = [&](Int3 cells) {
    const Workspace workspace;
    wave.on(cells).run(workspace);
    return mean_error(workspace.values("density"),
                      [&](Int3 at) { return wave.density(at, cells); });
  };
  EXPECT_GT(std::log2(error_on({20, 16, 24}) / error_on({40, 32, 48})), 1.85);
}

TEST(Euler, AShockLeavesThroughAnOpenEndAndReturnsFromAWall) {
  const Tube tube{.end = 0.35};
  const Workspace workspace;
  Problem problem = tube.along(1, 200);
  problem.run(workspace);
  const auto exact = [&](Int3 cell) { return tube.at((cell[1] + 0.5) / 200).pressure; };
  EXPECT_LT(mean_error(workspace.values("pressure"), exact), 0.005);
  EXPECT_GT(drift_of(workspace, "TotalMass"), 0.02);

  problem.sides = side(Face::y_minus, "outflow") + side(Face::y_plus, "reflecting");
  problem.run(workspace);
  const Tube at_wall{tube.at(1), tube.at(1).mirrored()};
  EXPECT_NEAR(workspace.values("pressure").at({0, 195, 0}), at_wall.at(0.5).pressure, 0.005);
}

TEST(Euler, AClosedBoxKeepsItsMassAndEnergy) {
  const Workspace workspace;
  Problem problem = Blast{.charge_radius = 0.2, .end = 3}.on(12);
  problem.cells = {12, 10, 14};
  problem.run(workspace);
  EXPECT_NEAR(workspace.reduction("TotalMass")[0], 1, 1e-14);
  EXPECT_NEAR(workspace.reduction("TotalEnergy")[0], 0.125 + 2.5e-6, 2e-8);
  EXPECT_LT(drift_of(workspace, "TotalMass"), 1e-12);
  EXPECT_LT(drift_of(workspace, "TotalEnergy"), 1e-12);
}

TEST(Euler, LaterObjectsLieOverEarlierOnesAndCellsHoldTheirMeans) {
  const Workspace workspace;
  const Problem problem{R"(<density>1</density><pressure>1</pressure>
      <geom_object><box><min>0 0 0</min><max>0.5 1 1</max></box><energy>5</energy></geom_object>
      <geom_object><box><min>0.25 0 0</min><max>0.625 1 1</max></box><density>3</density>
      </geom_object>)",
                        1e-3,
                        {4, 1, 1}};
  problem.run(workspace);
  const Values density = workspace.values("density", {"--step", "0"});
  const Values pressure = workspace.values("pressure", {"--step", "0"});
  for (int i = 0; i < 4; ++i) {
    EXPECT_EQ(density.at({i, 0, 0}), (std::array{1, 3, 2, 1}[i]));
    EXPECT_NEAR(pressure.at({i, 0, 0}), i == 0 ? 8 : 1, 1e-14);
  }
}

TEST(Euler, CellsWithinAndAcrossObjectsGetWhatEachSampleSays) {
  const Workspace workspace;
  const Problem problem{R"(<density>1</density><pressure>1</pressure><samples>2</samples>
      <geom_object><sphere><origin>.5 .5 .5</origin><radius>.45</radius></sphere><density>2</density>
      <energy>7</energy></geom_object>
      <geom_object><sphere><origin>.75 .5 .5</origin><radius>.2</radius></sphere><density>4</density>
      </geom_object>)",
                        1e-6,
                        {16, 12, 20}};
  problem.run(workspace);
  const Values density = workspace.values("density", {"--step", "0"});
  double share_of_charge = 0;
  for (const auto& [cell, value] : density) {
    double mean = 0;
    const Int3 first = 2 * Int3{cell[0], cell[1], cell[2]};
    for_each_index({first, first + Int3::filled(2)}, [&](Int3 at) {
      const Vec3 x{(at[0] + 0.5) / 32 - 0.5, (at[1] + 0.5) / 24 - 0.5, (at[2] + 0.5) / 40 - 0.5};
      const bool is_on_top = std::hypot(x[0] - 0.25, x[1], x[2]) < 0.2;
      const bool is_charge = !is_on_top && std::hypot(x[0], x[1], x[2]) < 0.45;
      mean += (1 + (is_on_top ? 3 : 0) + (is_charge ? 1 : 0)) / 8.0;
      share_of_charge += is_charge ? 1.0 / (32 * 24 * 40) : 0;
    });
    ASSERT_EQ(value, mean);
  }
  EXPECT_NEAR(workspace.reduction("TotalEnergy")[0], 7 + 2.5 * (1 - share_of_charge), 1e-11);
}

TEST(Euler, GivesTheSameBitsOnAnyLayout) {
  Problem problem = Blast{.charge_radius = 0.7, .end = 0.5}.on(1);
  problem.cells = {19, 11, 7};
  problem.periodic = {0, 0, 1};
  problem.sides = side(Face::x_plus, "outflow");
  const auto results = [&](Int3 patches, int ranks, const Arguments& options) {
    const Workspace workspace;
    problem.patches = patches;
    problem.run(workspace, {}, ranks, options);
    return workspace.csv("state") + workspace.read("out/TotalEnergy.dat");
  };
  const std::string plain = results({1, 1, 1}, 1, {"--threads", "1"});
  EXPECT_TRUE(results({5, 2, 3}, 3, {"--threads", "2"}) == plain);
  EXPECT_TRUE(results({2, 2, 1}, 1, {"--check-access"}) == plain);
}

TEST(Euler, SaysThatAJumpRefinesNothingOnOneLevel) {
  const Finished run = Tube{}.along(0, 4).run(Workspace(), {"Euler/density_jump=1"});
  EXPECT_TRUE(mentions(run.errors, {"<density_jump> has no effect"}));
}

TEST(Euler, TheFloorsBoundWhatIsShownButAddNothing) {
  const Workspace workspace;
  Tube{.end = 1e-3}.along(0, 4).run(workspace,
                                    {"Euler/density_floor=0.5", "Euler/pressure_floor=0.25"});
  EXPECT_EQ(workspace.values("density").at({3, 0, 0}), 0.5);
  EXPECT_EQ(workspace.values("pressure").at({3, 0, 0}), 0.25);
  EXPECT_NEAR(workspace.reduction("TotalMass").back(), 0.5625, 1e-14);
}

TEST(Euler, RefusesBadInput) {
  const std::map<std::string, std::string> cases{
      {"Euler/gamma=1", "<gamma> is not above 1"},
      {"Euler/cfl=1.5", "unstable"},
      {"Time/timestep_multiplier=1.3", "times <cfl> is above 1"},
      {"Euler/density=0", "<density> is not positive"},
      {"Euler/samples=0", "Use 1 to 64"},
      {"Euler/pressure_jump=-1", "negative"},
      {"Euler/density_wave/amplitude=1", "would empty the troughs"},
      {"Euler/geom_object/pressure=1", "<energy> is given beside <pressure>"},
      {"Euler/geom_object/sphere/origin=-1 0 0", "no sample lies in its object"},
      {"Grid/BoundaryConditions/Face/BCType/@var=Dirichlet", "reflecting, outflow"}};
  const Workspace workspace;
  Problem problem = Blast{}.on(8);
  problem.sides = side(Face::x_plus, "outflow");
  workspace.write("in.ups", problem.text());
  for (const auto& [change, part] : cases) {
    const Finished run = workspace.run({"in.ups", "--set", change});
    EXPECT_EQ(run.status, 2) << change;
    EXPECT_TRUE(mentions(run.errors, {part}));
  }
}

}  // namespace
}  // namespace selvage::test::euler
