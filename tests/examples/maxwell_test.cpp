#include <cmath>
#include <numbers>

#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

std::string maxwell_input() { return source_folder() / "examples/maxwell/maxwell.ups"; }

/// The mode (1, 2, 1) of the box [0, 1]^3, as the grid has it.
struct CavityMode {
  Int3 cells{12, 10, 8};
  Vec3 waves = std::numbers::pi * Vec3{1, 2, 1};
  double dt = 0.05;

  /// What the grid's differences make of the wave numbers.
  Vec3 discrete() const {
    Vec3 k{};
    for (int a = 0; a < 3; ++a) k[a] = 2 * cells[a] * std::sin(waves[a] / (2 * cells[a]));
    return k;
  }
  /// They leave E without divergence.
  Vec3 amplitudes() const { return {1 / discrete()[0], 2 / discrete()[1], -3 / discrete()[2]}; }

  /// H is 0 half a step before the start.
  double electric(int axis, const std::array<int, 3>& edge, int step) const {
    const double phase = 2 * std::asin(dt * std::sqrt(dot(discrete(), discrete())) / 2);
    double value = amplitudes()[axis] * std::cos(phase * (step + 0.5)) / std::cos(phase / 2);
    for (int a = 0; a < 3; ++a) {
      value *= a == axis ? std::cos(waves[a] * (edge[a] + 0.5) / cells[a])
                         : std::sin(waves[a] * edge[a] / cells[a]);
    }
    return value;
  }

  std::string input() const {
    const Vec3 a = amplitudes();
    return fmt::format(R"x(<Uintah_specification> <SimulationComponent type="maxwell"/>
<maxwell> <layer_cells>0</layer_cells> </maxwell>
<Initial label="Ex" value="{} * cos(pi * x) * sin(2 * pi * y) * sin(pi * z)"/>
<Initial label="Ey" value="{} * sin(pi * x) * cos(2 * pi * y) * sin(pi * z)"/>
<Initial label="Ez" value="{} * sin(pi * x) * sin(2 * pi * y) * cos(pi * z)"/>
<Time> <initTime>0</initTime> <maxTime>0</maxTime> <max_Timesteps>60</max_Timesteps>
  <delt_min>0</delt_min> <delt_max>{}</delt_max> <timestep_multiplier>1</timestep_multiplier> </Time>
<DataArchiver> <filebase>out</filebase> <outputTimestepInterval>20</outputTimestepInterval>
  <outputLastTimestep/> <checkpoint timestepInterval="39"/>
  <mean label="Ey"/> <save label="Ey_mean"/>
  <save label="Ex"/> <save label="Ey"/> <save label="Ez"/> <save label="divergence"/> </DataArchiver>
<Grid> <Level> <Box> <lower>[0,0,0]</lower> <upper>[1,1,1]</upper>
  <resolution>[12,10,8]</resolution> <patches>[3,2,2]</patches> </Box> </Level> </Grid>
</Uintah_specification>)x",
                       a[0], a[1], a[2], dt);
  }
};

TEST(MaxwellExample, RingsAtTheDiscreteFrequencyOfACavityAlsoAfterARestart) {
  const Workspace workspace("maxwell");
  const CavityMode mode;
  workspace.write("in.ups", mode.input());
  workspace.simulate("in.ups", {}, 1, {"--check-access", "--threads", "1"});
  for (int axis = 0; axis < 3; ++axis) {
    const Values e = workspace.values(fmt::format("E{}", "xyz"[axis]));
    EXPECT_EQ(std::ssize(e), (Box{{}, mode.cells + Int3::filled(1) - unit(axis)}.volume()));
    for (const auto& [edge, value] : e) ASSERT_NEAR(value, mode.electric(axis, edge, 60), 1e-13);
  }
  for (const auto& [edge, value] : workspace.values("Ey_mean")) {
    double sum = 0;
    for (int step = 1; step <= 60; ++step) sum += mode.electric(1, edge, step);
    ASSERT_NEAR(value, sum / 60, 1e-13);
  }
  const std::vector<double> divergence = workspace.reduction("divergence");
  ASSERT_EQ(divergence.size(), 60U);
  EXPECT_LT(std::ranges::max(divergence), 1e-13);

  succeed(workspace,
          {"--restart", "out", "--set", "DataArchiver/filebase=resumed", "--threads", "1"}, 2);
  expect_rest_of(workspace, "out", "resumed", 40);

  const Arguments copying{"in.ups", "--threads", "1", "--set", "DataArchiver/filebase=copy"};
  succeed(workspace,
          copying + with_changes({"Initial[1]/@value=", "Initial[1]/@file=out",
                                  "Initial[1]/@step=60", "DataArchiver/outputInitTimestep=true"}));
  EXPECT_EQ(succeed(workspace, {"extract", "copy", "Ex", "--step", "0"}).out, workspace.csv("Ex"));
}

TEST(MaxwellExample, ReflectsLittleFromItsLayer) {
  const Workspace workspace("maxwell");
  const auto gauge = [&](const Arguments& changes) {
    workspace.simulate(maxwell_input(), changes, 1, {"--threads", "1"});
    return workspace.reduction("gauge");
  };
  // From walls so far away, no echo returns in time.
  const std::vector<double> open =
      gauge({"maxwell/layer_cells=0", "Grid/Level/Box/lower=[-2,-2,0]",
             "Grid/Level/Box/upper=[2,2,1]", "Grid/Level/Box/resolution=[160,160,1]"});
  const auto echo_in = [&](const std::vector<double>& signal) {
    EXPECT_EQ(signal.size(), open.size());
    double echo = 0;
    for (std::size_t n = 0; n < open.size(); ++n)
      echo = std::max(echo, std::abs(signal.at(n) - open[n]));
    return echo / std::ranges::max(open);
  };
  EXPECT_LT(echo_in(gauge({})), 1e-4);
  EXPECT_GT(echo_in(gauge({"maxwell/layer_cells=0"})), 0.5);
}

TEST(MaxwellExample, HasTheSameBitsOnAnyDecomposition) {
  const Workspace workspace("maxwell");
  const Arguments small{"Time/maxTime=1", "maxwell/layer_cells=3", "Grid/Level/periodic=[0,0,0]",
                        "Grid/Level/Box/resolution=[16,12,8]", "Initial/@value=x * y + z^2"};
  workspace.simulate(maxwell_input(), small + Arguments{"Grid/Level/Box/patches=[1,1,1]"});
  const Arguments other{maxwell_input(), "--set", "DataArchiver/filebase=other", "--devices",
                        two_devices()};
  succeed(workspace, other + with_changes(small + Arguments{"Grid/Level/Box/patches=[4,3,2]"}), 3);
  succeed(workspace, {"compare", "out", "other"});
}

}  // namespace
}  // namespace selvage::test
