#include <cmath>

#include "scheduler/backend/backend.hpp"
#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

std::string radiating_input() {
  return source_folder() / "examples/radiating_gas/radiating_gas.ups";
}

Arguments small_radiating_gas(int steps) {
  return {"Grid/Level/Box/resolution=[8,8,8]", "Time/maxTime=1",
          fmt::format("Time/max_Timesteps={}", steps), "radiating_gas/RMCRT/nDivQRays=4"};
}

/// Thin gas absorbs nothing, so c dT/dt = -4 opacity sigma T^4, where c = R / (gamma - 1). Here
/// that is dT/dt = -T^4, and T = (1 + 3 t)^(-1/3).
double thin_cooling_error(double step) {
  const Workspace workspace("radiating_gas");
  Arguments changes{
      "Grid/Level/Box/resolution=[2,2,2]",    "Time/maxTime=1",
      "Time/end_at_max_time_exactly=true",    fmt::format("Time/delt_max={}", step),
      "DataArchiver/outputInterval=1",        "radiating_gas/gas_constant=0.4",
      "radiating_gas/opacity=1e-9",           "radiating_gas/Euler/density=3",
      "radiating_gas/Euler/pressure=1.2",     "radiating_gas/Euler/geom_object=",
      "radiating_gas/RMCRT/calc_frequency=1", "radiating_gas/RMCRT/StefanBoltzmann=0.25e9"};
  for (int face = 1; face <= 6; ++face)
    changes.push_back(fmt::format("Grid/BoundaryConditions/Face[{}]/BCType[1]/@value=0", face));
  workspace.simulate(radiating_input(), changes);
  return workspace.values("temperature").at({1, 0, 1}) - std::cbrt(0.25);
}

TEST(RadiatingGasExample, ThinGasCoolsByTheExactLaw) {
  const double coarse = thin_cooling_error(0.02);
  const double fine = thin_cooling_error(0.01);
  // The leading error of forward Euler is dt / 2 times T^4 ln(T^4).
  const double rate = std::pow(0.25, 4.0 / 3);
  EXPECT_NEAR(fine, 0.005 * rate * std::log(rate), 2e-5);
  EXPECT_NEAR(coarse / fine, 2, 0.05);
}

TEST(RadiatingGasExample, TheGasLosesWhatItRadiatesAndFlowsInwards) {
  const Workspace workspace("radiating_gas");
  workspace.simulate(radiating_input(), small_radiating_gas(10));
  const Table energy = table_of(workspace.read("out/flow.TotalEnergy.dat"), '\t');
  const std::vector<double> power = workspace.reduction("power");
  ASSERT_GE(energy.size(), 10U);
  for (std::size_t n = 1; n < energy.size(); ++n) {
    const auto change = [&](int column) {
      return std::stod(energy[n][column]) - std::stod(energy[n - 1][column]);
    };
    EXPECT_LT(power.at(n), -1e4);
    EXPECT_NEAR(change(1) / change(0) / power.at(n), 1, 1e-9);
  }
  const Values speed = workspace.values("flow.velocity");
  EXPECT_GT(speed.at({2, 4, 4}), 0.1);
  EXPECT_LT(speed.at({5, 4, 4}), -0.1);
}

/// With the same rays, the component must find in the gas of step 3 what the module does in step 4.
TEST(RadiatingGasExample, TheRaysSeeTheGasOfTheLastStep) {
  // A checked run is on the cores, whose bits are not those of a GPU.
  const Arguments checked = Backend::has_gpus() ? Arguments{} : Arguments{"--check-access"};
  const Workspace workspace("radiating_gas");
  workspace.simulate(radiating_input(),
                     small_radiating_gas(4) + Arguments{"radiating_gas/RMCRT/randomSeed=false",
                                                        "DataArchiver/outputInterval=",
                                                        "DataArchiver/outputTimestepInterval=1"},
                     2, checked);
  const Values coupled = workspace.values("radiation.divQ");
  EXPECT_NE(coupled, workspace.values("radiation.divQ", {"--step", "3"}));

  Arguments changes{"Grid/Level/Box/resolution=[8,8,8]", "Time/max_Timesteps=1",
                    "RMCRT/nDivQRays=4", "RMCRT/randomSeed=false"};
  for (int face = 1; face <= 6; ++face)
    changes.push_back(fmt::format("Grid/BoundaryConditions/Face[{}]/BCType[1]/@value=300", face));
  for (const auto& [tag, label, saved] : {std::tuple("Initial[1]/@", "color", "temperature"),
                                          {"Initial[2]/@", "abskg", "absorption"}}) {
    changes = changes + Arguments{fmt::format("{}label={}", tag, label),
                                  fmt::format("{}file=out.000/step_000003.vtkhdf", tag),
                                  fmt::format("{}dataset={}", tag, saved)};
  }
  workspace.simulate(shipped_input("radiation"), changes);
  EXPECT_EQ(workspace.values("divQ"), coupled);
}

void expect_same_radiating_gas(const Arguments& changes) {
  const Workspace workspace("radiating_gas");
  const Arguments all =
      changes + Arguments{"DataArchiver/checkpoint/@timestepInterval=5",
                          "Initial/@label=flow.velocity", "Initial/@value=[50 * y, 0, 0]"};
  workspace.simulate(radiating_input(), all);
  const Arguments devices{"--devices", two_devices()};
  succeed(workspace,
          Arguments{radiating_input()} + devices +
              with_changes(all + Arguments{"DataArchiver/filebase=other",
                                           "Grid/Level[1]/Box/patches=[4,1,2]"}),
          3);
  succeed(workspace, {"compare", "out", "other"});
  succeed(workspace,
          {"--restart", "out", "--checkpoint", "0", "--set", "DataArchiver/filebase=resumed"}, 2);
  expect_rest_of(workspace, "out", "resumed", 6, -1);
}

// The restart falls between two traces.
TEST(RadiatingGasExample, HasTheSameBitsOnAnyDecompositionAndAfterARestart) {
  expect_same_radiating_gas(small_radiating_gas(9));
}

TEST(RadiatingGasExample, ANeumannWallNeedsTheComponentsOwnGas) {
  const Workspace workspace("radiating_gas");
  const Arguments wall{"Grid/BoundaryConditions/Face[1]/BCType[1]/@var=Neumann"};
  const Arguments start{"Initial/@label=color", "Initial/@value=100 * x"};
  for (const Arguments& run :
       {Arguments{radiating_input()} + with_changes(wall),
        Arguments{shipped_input("radiation")} + with_changes(wall + start)}) {
    const Finished refused = workspace.run(run);
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(mentions(refused.errors, {"a Neumann wall is not supported", "Use Dirichlet"}));
  }
}

/// The gas also lies on a level of 4^3 cells, through which the rays go on.
TEST(RadiatingGasExample, RunsOnTwoLevels) {
  const Arguments levels{"AMR/@type=StaticGridML",
                         "AMR/useLockStep=true",
                         "Grid/Level[1]/Box/resolution=[4,4,4]",
                         "Grid/Level[2]/Box/lower=[0,0,0]",
                         "Grid/Level[2]/Box/upper=[1,1,1]",
                         "Grid/Level[2]/Box/resolution=[8,8,8]",
                         "Grid/Level[2]/Box/patches=[2,2,1]",
                         "radiating_gas/RMCRT/algorithm/@type=dataOnion"};
  const auto with_halo = [&](int cells) {
    return small_radiating_gas(9) + levels +
           Arguments{fmt::format("radiating_gas/RMCRT/algorithm/haloCells=[{0},{0},{0}]", cells)};
  };
  expect_same_radiating_gas(with_halo(2));

  // Rays that never leave the finer level find what they would on that level alone.
  const Workspace workspace("radiating_gas");
  workspace.simulate(radiating_input(), small_radiating_gas(9));
  const std::vector<double> alone = workspace.reduction("power");
  workspace.simulate(radiating_input(), with_halo(8));
  EXPECT_NEAR(workspace.reduction("power").at(8) / alone.at(8), 1, 1e-10);
}

}  // namespace
}  // namespace selvage::test
