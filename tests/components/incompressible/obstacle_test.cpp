// The component incompressible around a block that the boxes leave out.
#include "scheduler/backend/backend.hpp"
#include "tests/components/incompressible/channel.hpp"

namespace selvage::test::flow {
namespace {

/// A channel of 2 x 1, whose block covers 2 x 2 of the default cells.
const std::string around_a_block =
    box_of("front", "0 0 0", "0.5 1 1") + box_of("below", "0.5 0 0", "0.75 0.375 1") +
    box_of("above", "0.5 0.625 0", "0.75 1 1") + box_of("back", "0.75 0 0", "2 1 1");

const std::string saved_force = R"(<save label="obstacle_force"/>)";

TEST(IncompressibleObstacle, ASidesInflowAndOutflowLeaveTheBlockAlone) {
  const std::string inflow = given("velocity", "1 0.5 0") + given("scalar", "2");
  const std::string outflow = given("pressure", "0");
  const auto channel = [](const std::string& sides) {
    return Channel{.sides = sides,
                   .fluid = "<viscosity>0.1</viscosity><diffusivity>0.1</diffusivity>",
                   .boxes = around_a_block,
                   .end = 0.1,
                   .archived = R"(<probe name="back" label="velocity" at="0.75 0.5 0.5"/>)"};
  };
  const ChannelRun by_side(channel(on_side("x-", inflow) + on_side("x+", outflow)));
  const ChannelRun by_box(channel(on_part(R"(side="x-" box="front")", inflow) +
                                  on_part(R"(side="x+" box="back")", outflow)));
  succeed(by_side, {"compare", "out", by_box.path() / "out"});
  const Values u = by_side.values("u");
  EXPECT_EQ(u.at({0, 4, 0}), 1);
  EXPECT_EQ(u.at({4, 4, 0}), 0);
  EXPECT_EQ(u.at({6, 4, 0}), 0);
  EXPECT_NEAR(series_of(by_side, "back").back().at(1), 0, 1e-15);
}

TEST(IncompressibleObstacle, ShapesAndBoxesOpenAnyFace) {
  // The block blows from its back, and the fluid leaves by a slot in a wall.
  const ChannelRun run({.sides = on_part(R"(side="x-" box="back")", given("velocity", "2 0 0")) +
                                 on_side("y+", given("velocity", "0")) +
                                 on_part(R"(rectangle="y+" lower="1.5 1 0" upper="1.75 1 1")",
                                         given("pressure", "0")),
                        .boxes = around_a_block,
                        .end = 0.05});
  const Values v = run.values("v");
  EXPECT_NEAR(v.at({12, 8, 0}) + v.at({13, 8, 0}), 4, 1e-7);
  EXPECT_EQ(v.at({11, 8, 0}), 0);
  EXPECT_EQ(v.at({14, 8, 0}), 0);
}

TEST(IncompressibleObstacle, TheForceBalancesTheWeightOfASteadyFlow) {
  const ChannelRun run(
      {.top = pulled_by("3 -1 0"),
       .fluid = "<viscosity>0.5</viscosity>",
       .boxes = box_of("left", "0 0 0", "0.5 1 1") + box_of("right", "0.5 0 0", "1 0.5 1"),
       .spacing = "0.25 0.125 1",
       .periodic = "1 1 1",
       .end = 2,
       .archived = saved_force});
  const std::vector<double> force = series_of(run, "obstacle_force").back();
  EXPECT_NEAR(force.at(1), 3 * 0.75, 1e-6);
  EXPECT_NEAR(force.at(2), -0.75, 1e-6);
}

TEST(IncompressibleObstacle, GivesTheSameBitsOnAnyLayoutAndAcrossARestart) {
  const Channel busy{
      .top = pulled_by("0 -2 0.5") + starting("velocity", "[1, x * z, y]"),
      .sides =
          on_side("x-",
                  given("velocity", "[1 + y * sin(9 * t), z * t, 0]") + given("scalar", "y + t")) +
          on_side("x+", given("velocity", "0", "Neumann")) + on_side("y+", given("velocity", "0")) +
          on_part(R"(circle="y+" origin="1.2 1 0.5" radius="0.3")", given("pressure", "t - 2")) +
          on_part(R"(side="y-" box="above")", free_slip),
      .fluid =
          "<viscosity>0.02</viscosity><smagorinsky>0.2</smagorinsky><expansion>0.5</expansion>",
      .boxes = around_a_block,
      .spacing = "0.125 0.125 0.25",
      .end = 0.04,
      .longest_step = 0.01,
      .archived =
          saved_force + R"(<save label="velocity"/><checkpoint timestepInterval="2" cycle="9"/>)"};
  const Arguments split{"Grid/Level/Box[1]/patches=2 3 1", "Grid/Level/Box[4]/patches=2 2 2"};
  const ChannelRun plain(busy);
  const auto expect_same = [&](const Arguments& changes, int ranks, const Arguments& options) {
    succeed(plain, {"compare", "out", ChannelRun(busy, changes, ranks, options).path() / "out"});
  };
  expect_same(split, 3, {"--threads", "1"});
  expect_same({}, 1, {"--devices", two_devices()});
  if (!Backend::has_gpus()) expect_same({}, 1, {"--check-access"});
  succeed(plain, {"--restart", "out.000", "--checkpoint", "0", "--threads", "1"}, 2);
  succeed(plain, {"compare", "out.000", "out.001", "--common-steps"});
}

/// The input's channel, with its ends at these distances from the centre of the block.
Arguments street_of(double spacing, double upstream, double downstream) {
  return {fmt::format("Grid/Level/spacing={0} {0} 1", spacing),
          fmt::format("Grid/Level/Box[1]/lower={} -4 0", -upstream),
          fmt::format("Grid/Level/Box[4]/upper={} 4 1", downstream)};
}

// The figures are those of M. Breuer, J. Bernsdorf, T. Zeiser and F. Durst, Int. J. Heat Fluid Flow
// 21 (2000), 186-196.
TEST(VortexStreet, ASlowWakeHasBreuersLengthAndDrag) {
  constexpr double spacing = 0.125;
  const Workspace run;
  run.simulate(
      shipped_input("vortex_street"),
      street_of(spacing, 5.5, 6.5) + Arguments{"Incompressible/viscosity=0.025", "Time/maxTime=25",
                                               "Initial/@value=[1 - (y / 4)^2, 0, 0]"},
      1, {"--threads", "1"});
  const Values u = run.values("u");
  constexpr int back = 48;
  int face = back + 1;
  while (u.at({face + 1, 32, 0}) < 0) ++face;
  const double last = u.at({face, 32, 0});
  const double length = (face - back + last / (last - u.at({face + 1, 32, 0}))) * spacing;
  EXPECT_NEAR(length / 2.151, 1, 0.07);
  EXPECT_NEAR(2 * series_of(run, "obstacle_force").back().at(1) / 1.708, 1, 0.05);
}

TEST(VortexStreet, ShedsAtBreuersStrouhalNumber) {
  const Workspace run;
  run.simulate(shipped_input("vortex_street"), {}, 1, {"--threads", "1"});
  const std::vector<double> times = rising_times(series_of(run, "wake"));
  ASSERT_GE(times.size(), 8);
  EXPECT_NEAR(3 / (times.back() - times[times.size() - 4]), 0.137, 0.005);
}

}  // namespace
}  // namespace selvage::test::flow
