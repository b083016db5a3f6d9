// Flows that break a plain MUSCL-Hancock scheme, and runs that must not end as if all were well.
#include "tests/components/euler/euler.hpp"

namespace selvage::test::euler {
namespace {

/// Walls on x and y, and nothing along z.
Problem in_a_plane(std::string gas, double end, int cells) {
  return {std::move(gas), end, {cells, cells, 1}, {0, 0, 1}};
}

/// A room of cubes of 4^3 cells, with a blast in the one at the origin.
Problem room_of(const std::vector<Int3>& cubes, Int3 periodic, Int3 patches = {1, 1, 1}) {
  Problem problem{R"(<density>1</density><pressure>0.1</pressure><geom_object><box>
      <min>0 0 0</min><max>0.5 0.5 0.5</max></box><pressure>10</pressure></geom_object>)",
                  2,
                  {},
                  periodic};
  for (const Int3 cube : cubes) {
    const Vec3 lower{1.0 * cube[0], 1.0 * cube[1], 1.0 * cube[2]};
    problem.boxes += grid_box(lower, lower + Vec3::filled(1), Int3::filled(4), patches);
  }
  return problem;
}

void expect_symmetry(const Values& values, int first_axis, int second_axis) {
  for (auto [at, value] : values) {
    std::array mirrored = at;
    std::swap(mirrored[first_axis], mirrored[second_axis]);
    ASSERT_NEAR(value, values.at(mirrored), 1e-12);
  }
}

TEST(EulerRooms, AnInwardEdgeKeepsMassEnergyAndSymmetryInAnyOrientation) {
  const Workspace workspace;
  for (int axis = 0; axis < 3; ++axis) {
    const int first = (axis + 1) % 3;
    const int second = (axis + 2) % 3;
    const int way = axis == 1 ? -1 : 1;
    room_of({{}, unit(first) * way, unit(second) * way}, unit(axis)).run(workspace);
    expect_conservation(workspace);
    expect_symmetry(workspace.values("density"), first, second);
  }
}

TEST(EulerRooms, SoDoesACornerOfThreeWallsOnAnyLayout) {
  std::vector<Int3> cubes;
  for_each_index({{}, {2, 2, 2}}, [&](Int3 cube) { cubes.push_back(cube); });
  cubes.pop_back();
  const Workspace workspace;
  room_of(cubes, {}).run(workspace);
  expect_conservation(workspace);
  const Values density = workspace.values("density");
  expect_symmetry(density, 0, 1);
  expect_symmetry(density, 0, 2);
  room_of(cubes, {}, {2, 1, 2}).run(workspace, {}, 3);
  EXPECT_EQ(workspace.values("density"), density);
}

TEST(EulerRooms, AWallOfOneCellLetsNothingThroughAndActsAsASideDoes) {
  const Workspace workspace;
  Problem problem = room_of({{}}, {});
  problem.sides = side(Face::y_plus, "outflow");
  problem.run(workspace, {"Time/max_Timesteps=20"});
  const Values alone = workspace.values("density");
  problem.boxes += grid_box({1.25, 0, 0}, {2.25, 1, 1}, Int3::filled(4));
  problem.run(workspace, {"Time/max_Timesteps=20"});
  for (const auto& [at, value] : workspace.values("density")) {
    ASSERT_NEAR(value, at[0] < 4 ? alone.at(at) : 1, 1e-14);
  }
}

TEST(EulerRobustness, AFlawInAPlaneShockDoesNotGrow) {
  const Workspace workspace;
  for (int axis = 0; axis < 3; ++axis) {
    const int across = (axis + 1) % 3;
    const auto turned = [&](double along, double side, double third) {
      Vec3 v = Vec3::filled(third);
      v[axis] = along;
      v[across] = side;
      return v;
    };
    const Int3 cells = Int3::filled(1) + unit(axis) * 199 + unit(across) * 9;
    // Mach 6, towards a cell that is 0.1% denser.
    Problem problem{fmt::format(R"(<density>1.4</density><pressure>1</pressure>
        <geom_object><box><min>0 0 0</min><max>{}</max></box><density>7.37560976</density>
        <velocity>{}</velocity><pressure>41.83333333</pressure></geom_object>
        <geom_object><box><min>{}</min><max>{}</max></box><density>1.4014</density></geom_object>)",
                                spelled(turned(10, 10, 1)), spelled(turned(4.86111111, 0, 0)),
                                spelled(turned(12, 5, 0)), spelled(turned(13, 6, 1))),
                    30, cells, unit((axis + 2) % 3), side(face_of(axis, false), "outflow")};
    problem.boxes = grid_box({}, turned(200, 10, 1), cells);
    problem.run(workspace);
    std::map<int, Values> rows;
    for (const auto& cell : workspace.values("density")) rows[cell.first[axis]].insert(cell);
    EXPECT_NEAR(range_of(rows.at(180)).first, 7.376, 0.1);
    for (const auto& [place, row] : rows) {
      ASSERT_LT(range_of(row).second - range_of(row).first, 0.005) << place;
    }
  }
}

TEST(EulerRobustness, ADriftingCloudStaysWithinItsBounds) {
  const Workspace workspace;
  const auto expect_bounds = [&](Problem problem, double least, double most) {
    problem.periodic = {1, 1, 1};
    problem.run(workspace);
    const auto [low, high] = range_of(workspace.values("density"));
    EXPECT_GT(low, least * (1 - 1e-12));
    EXPECT_LT(high, most * (1 + 1e-12));
    EXPECT_NEAR(range_of(workspace.values("pressure")).second, 1, 1e-9);
  };
  const std::string gas = "<density>1</density><pressure>1</pressure>";
  const std::string dense =
      gas + "<velocity>10 5 0</velocity>" + disc(0.5, 0.5, 0.15, "<density>100</density>");
  expect_bounds(in_a_plane(dense, 0.05, 32), 1, 100);
  Problem refined = in_a_plane(dense, 0.05, 16);
  refined.blocks = regridder(2, {2, 2, 1}, {4, 4, 1});
  expect_bounds(refined, 1, 100);
  expect_bounds(
      {gas + R"(<velocity>-30 20 45</velocity><geom_object><sphere><origin>.5 .5 .5</origin>
      <radius>0.3</radius></sphere><density>0.01</density></geom_object>)",
       0.005,
       {12, 12, 12}},
      0.01, 1);
}

TEST(EulerRobustness, GasesThatPartAreNowhereCompressed) {
  const Workspace workspace;
  for (int axis = 0; axis < 3; ++axis) {
    const double speed = std::array{20, 5, 300}[axis];
    Tube{{1, -speed, 0.4}, {1, speed, 0.4}, 0.4 / speed}.along(axis, 200).run(workspace);
    const auto [least, most] = range_of(workspace.values("density"));
    EXPECT_GT(least, 0);
    EXPECT_LT(least, 0.01);
    EXPECT_LT(most, 1 + 1e-12);
  }
}

/// In units of mass and time that differ by these factors.
Problem cold_bullet(int cells, double mass = 1, double time = 1) {
  return in_a_plane(fmt::format("<density>{}</density><pressure>{}</pressure>", mass,
                                1e-4 * mass / (time * time)) +
                        disc(0.25, 0.4, 0.1,
                             fmt::format("<density>{}</density><velocity>{} {} 0</velocity>",
                                         100 * mass, 10 / time, 3 / time)),
                    0.1 * time, cells);
}

TEST(EulerRobustness, AColdBulletKeepsItsPressurePositiveOnAnyLevels) {
  Problem regridded = cold_bullet(16);
  regridded.blocks = regridder(3, {2, 2, 1}, {4, 4, 1});
  Problem fixed = cold_bullet(24);
  fixed.blocks = R"(<AMR type="StaticGridML"/>)";
  fixed.finer_levels = "<Level>" + grid_box({0.5, 0.25, 0}, {0.75, 0.5, 1}, {24, 24, 1}) +
                       "<periodic>0 0 1</periodic></Level>";
  const Workspace workspace;
  for (const auto& [problem, finest] :
       {std::pair(cold_bullet(48), 0), {regridded, 2}, {fixed, 1}}) {
    problem.run(workspace);
    expect_conservation(workspace);

    EXPECT_LT(workspace.reduction("TotalMass").size(), 400U)
        << "an empty, hot cell would shorten the steps";
    for (const char* field : {"density", "pressure"}) {
      EXPECT_GT(range_of(workspace.values(field, {"--level", std::to_string(finest)})).first, 0);
    }
  }
}

TEST(EulerRobustness, TheUnitsChangeNoBit) {
  const Workspace workspace;
  cold_bullet(24).run(workspace);
  const Values plain = workspace.values("density");
  cold_bullet(24, 0x1p-80, 0x1p-30).run(workspace);
  for (const auto& [at, value] : workspace.values("density"))
    ASSERT_EQ(value * 0x1p80, plain.at(at));
}

TEST(EulerRobustness, AFailedStepEndsTheRunEvenIfItIsTheLast) {
  const Workspace workspace;
  workspace.write("in.ups", Tube{}.along(0, 100).text());
  const auto expect_failure = [&](const Arguments& changes, const std::string& cause) {
    const Finished run = workspace.run(Arguments{"in.ups"} + with_changes(changes));
    EXPECT_EQ(run.status, 1);
    EXPECT_TRUE(mentions(run.errors, {cause}));
  };
  expect_failure({"Time/delt_min=0.005"}, "stability limit");
  expect_failure({"Time/delt_min=0.02", "Time/max_Timesteps=1"}, "stability limit");
  expect_failure({"Euler/velocity=1e10 0 0"}, "not positive");
  Tube{}.along(0, 100).run(workspace, {"Time/delt_min=0.002"});
}

}  // namespace
}  // namespace selvage::test::euler
