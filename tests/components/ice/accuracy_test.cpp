// Flows against exact solutions.
#include <nlohmann/json.hpp>

#include <numeric>

#include "tests/components/ice/runs.hpp"

namespace selvage::test::ice_accuracy {
namespace {

using namespace ice_runs;

std::string row_of(int cells) { return fmt::format("Grid/Level/Box/resolution={} 1 1", cells); }

double mean_between(const std::vector<double>& values, int first, int end) {
  return std::accumulate(values.begin() + first, values.begin() + end, 0.0) / (end - first);
}

double error_in_sods_tube(const std::string& order, int cells) {
  const Workspace workspace;
  simulate(workspace, "tube", {"CFD/ICE/advection/@type=" + order, row_of(cells)});
  EXPECT_LT(euler::drift_of(workspace, "TotalMass"), 1e-14);
  return euler::mean_error(workspace.values("rho_CC"), [&](Int3 cell) {
    return euler::Tube{}.at((cell[0] + 0.5) / cells).density;
  });
}

TEST(Ice, SodsTubeConvergesAndIsBetterAtSecondOrder) {
  for (const auto& [cells, first_order, second_order] :
       {std::tuple(100, 0.018, 0.012), {400, 0.008, 0.0052}}) {
    const double first = error_in_sods_tube("FirstOrder", cells);
    EXPECT_LT(first, first_order);
    EXPECT_LT(error_in_sods_tube("SecondOrder", cells), std::min(second_order, 0.7 * first));
  }
}

/// The air expands along its isentrope, and the water is shocked.
TEST(Ice, AirDrivesTheExactShockIntoWater) {
  const auto density = [](double p) {
    return 1000 * std::pow(1 + 7 * 4.5e-10 * (p - 101325), 1.0 / 7);
  };
  const auto of_water = [&](double p) { return std::sqrt((p - 101325) * (1e-3 - 1 / density(p))); };
  constexpr double driver = 500 * 287.0 * 700;
  const auto of_air = [](double p) {
    return 5 * std::sqrt(1.4 * 287 * 700) * (1 - std::pow(p / driver, 1.0 / 7));
  };
  const double pressure =
      root_between(101325, driver, [&](double p) { return of_water(p) - of_air(p); });
  const double speed = of_water(pressure);
  const double shock = speed * density(pressure) / (density(pressure) - 1000);

  const Workspace workspace;
  simulate(workspace, "water_air");
  const std::vector<double> pressures = cells_of(workspace, "press_CC");
  EXPECT_NEAR(mean_between(pressures, 90, 140) / pressure, 1, 2e-5);
  EXPECT_NEAR(mean_between(cells_of(workspace, "vel_CC_1"), 90, 140) / speed, 1, 6e-4);
  const double contact = mean_between(cells_of(workspace, "vol_frac_CC_0"), 0, 200);
  EXPECT_NEAR((contact - 0.5) / (speed * 2e-4), 1, 1.5e-3);
  const auto behind = std::ranges::count_if(pressures, [&](double p) { return p > pressure / 2; });
  EXPECT_NEAR(static_cast<double>(behind), 200 * (0.5 + shock * 2e-4), 1.1);
}

/// In the steady flow under this force per volume.
double error_in_channel(const Arguments& changes, int cells, double force) {
  const Workspace workspace;
  simulate(workspace, "channel", Arguments{"Time/maxTime=15", row_of(cells)} + changes);
  return greatest_error(cells_of(workspace, "vel_CC", 1), cells,
                        [&](double x) { return 0.01 * x + force / (2 * 0.1) * x * (1 - x); });
}

TEST(Ice, CouettePoiseuilleFlowConvergesAtSecondOrder) {
  const Arguments forced{"CFD/ICE/fixedPressureGradient/y_dir=0.008"};
  EXPECT_LT(error_in_channel(forced, 16, 0.008), 4e-5);
  EXPECT_LT(error_in_channel(forced, 32, 0.008), 1e-5);
}

/// The pressures act in the extra cells, which are 1.25 apart.
TEST(Ice, PressuresAtItsEndsDriveTheChannelWithEitherSolve) {
  const Arguments open =
      open_side(3, "y-", 1.001) + open_side(4, "y+", 1) +
      below("Grid/Level", {"periodic=0 0 1", "Box/extraCells=1 1 0", "Box/resolution=16 4 1"});
  EXPECT_LT(error_in_channel(open, 16, 0.001 / 1.25), 4e-6);
  EXPECT_LT(error_in_channel(open + implicit_pressure(), 16, 0.001 / 1.25), 4e-6);
}

Arguments walls_at_rest() { return in_conditions({"Face[2]/BCType[2]/value=0 0 0"}); }

Arguments starting_with(const std::string& temperature, const std::string& density) {
  return {"Initial[1]/@label=temp_CC", "Initial[1]/@value=" + temperature,
          "Initial[2]/@label=rho_CC", "Initial[2]/@value=" + density};
}

/// As in Uintah, a wall's temperature acts half a cell outside.
TEST(Ice, ConductionBetweenWallsGivesAStraightLine) {
  const Workspace workspace;
  simulate(workspace, "channel",
           walls_at_rest() + in_fluid(0, {"thermal_conductivity=0.35"}) +
               in_conditions({"Face[1]/BCType[3]/@var=Dirichlet", "Face[1]/BCType[3]/value=1",
                              "Face[2]/BCType[3]/@var=Dirichlet", "Face[2]/BCType[3]/value=1.1"}) +
               Arguments{"Time/maxTime=20"});
  EXPECT_LT(greatest_error(cells_of(workspace, "temp_CC"), 16,
                           [](double x) { return 1 + 0.1 * (16 * x + 0.5) / 17; }),
            1e-10);
}

TEST(Ice, AWaveOfHeatFadesWithTheDiffusivityAtConstantPressure) {
  constexpr double pi = std::numbers::pi;
  constexpr double diffusivity = 0.035 / (1.4 * 2.5);
  for (const auto& [cells, tolerance] : {std::pair(16, 3.2e-3), {32, 1e-3}}) {
    const Workspace workspace;
    simulate(workspace, "channel",
             walls_at_rest() + in_fluid(0, {"thermal_conductivity=0.035"}) +
                 starting_with("1 + 0.001 * cos(pi * x)", "1 / (1 + 0.001 * cos(pi * x))") +
                 Arguments{row_of(cells)});
    const std::vector<double> found = cells_of(workspace, "temp_CC");
    const double exact = 0.002 * std::cos(pi / 2 / cells) * std::exp(-diffusivity * pi * pi * 10);
    EXPECT_NEAR((found.front() - found.back()) / exact, 1, tolerance);
  }
}

/// Without its pressure it would fall at a speed of 1 by the end.
TEST(Ice, AnIsothermalColumnStaysAtRest) {
  for (const Arguments& solve :
       {Arguments{}, implicit_pressure() + Arguments{"Time/delt_max=0.05"}}) {
    const Workspace workspace;
    simulate(workspace, "channel",
             solve + walls_at_rest() + in_fluid(0, {"dynamic_viscosity=0"}) +
                 starting_with("1", "exp(-0.1 * x)") +
                 Arguments{"PhysicalConstants/gravity=-0.1 0 0"});
    EXPECT_LT(greatest_error(cells_of(workspace, "vel_CC"), 16, [](double) { return 0; }), 3e-8);
    EXPECT_LT(greatest_error(cells_of(workspace, "press_CC"), 16,
                             [](double x) { return std::exp(-0.1 * x); }),
              2e-7);
  }
}

/// Of the pressure, where one cell in the piston's position would make 10%.
double error_ahead_of_piston(const Arguments& changes) {
  const Workspace workspace;
  simulate(workspace, "piston", changes);
  const mpm_runs::Rows particles = mpm_runs::particles(workspace, "p.x_0");
  double volume = 0.9;
  for (const std::vector<double>& position : particles)
    volume -= position[0] / static_cast<double>(particles.size());
  EXPECT_NEAR(volume, 0.35, 1e-4);
  const double exact = 1.1768 * 287 * 300 * std::pow(0.7 / volume, 1.4);
  return std::abs(mean_between(cells_of(workspace, "press_CC"), 30, 40) / exact - 1);
}

TEST(MpmIce, ARigidPistonCompressesAirAlongItsIsentrope) {
  EXPECT_LT(error_ahead_of_piston({}), 0.016);
}

TEST(MpmIce, AHeavyElasticPistonDoesSoToo) {
  EXPECT_LT(
      error_ahead_of_piston(Arguments{"SimulationComponent/@type=mpmice"} +
                            mpm_runs::in_material(0, {"density=1e7"}) +
                            mpm_runs::in_model(0, {"bulk_modulus=1e11", "shear_modulus=1e11"})),
      0.038);
}

TEST(Ice, AScalarDriftsAndDiffuses) {
  const auto exact = [](double x) {
    double sum = 0;
    for (const double image : {x - 1, x, x + 1})
      sum += (std::erf((image - 0.75) / 0.2) - std::erf((image - 1) / 0.2)) / 2;
    return sum;
  };
  for (const auto& [cells, tolerance] : {std::pair(64, 1.5e-3), {128, 4.5e-4}}) {
    const Workspace workspace;
    simulate(workspace, "dye", {row_of(cells)});
    EXPECT_LT(greatest_error(cells_of(workspace, "scalar-dye"), cells, exact), tolerance);
    EXPECT_LT(euler::drift_of(workspace, "totalSum_scalar-dye"), 1e-14);
  }
}

TEST(Ice, AScalarDecaysExponentially) {
  const Workspace workspace;
  simulate(workspace, "dye",
           below("Models/Model/PassiveScalar/scalar/exponentialDecay",
                 {"c1=0.5", "c2/@type=constant", "c2/value=3", "c3=0.25"}));
  EXPECT_NEAR(workspace.reduction("totalSum_scalar-dye").back() / (0.25 * std::exp(-1.75)), 1,
              1e-11);
}

/// The greatest change of a mass or of the dye.
double drift_through_regrids(const Arguments& changes) {
  const Workspace workspace;
  workspace.simulate(own_input("bubble"), changes + Arguments{"Time/max_Timesteps=60"}, 1,
                     {"--threads", "1", "--report", "report.json"});
  EXPECT_GT(nlohmann::json::parse(workspace.read("report.json"))["regrids"].get<int>(), 8);
  return std::max({euler::drift_of(workspace, "TotalMass_0"),
                   euler::drift_of(workspace, "TotalMass_1"),
                   euler::drift_of(workspace, "totalSum_scalar-dye")});
}

TEST(IceLevels, RefluxingKeepsTheMassesAndAScalarThroughRegrids) {
  EXPECT_LT(drift_through_regrids({}), 1e-14);
  EXPECT_LT(drift_through_regrids(implicit_pressure() + Arguments{"Time/delt_max=0.02"}), 1e-14);
  EXPECT_GT(drift_through_regrids({"AMR/ICE/do_Refluxing=false"}), 1e-4);
}

/// The greatest pressure in the tube once the pulse has met its end, over that of the pulse.
double echo_of_pulse(const Arguments& changes) {
  const Workspace workspace;
  simulate(workspace, "pulse", changes);
  constexpr double ambient = 1.1768 * 287 * 300;
  return greatest_error(cells_of(workspace, "press_CC"), 100, [](double) { return ambient; }) /
         ((1.188568 * 287 * 301.1964 - ambient) / 2);
}

TEST(Ice, ALodiSideLetsOutAPulseThatAFixedPressureReflects) {
  EXPECT_GT(echo_of_pulse(open_side(2, "x+", 101322.48) + in_conditions({"LODI="})), 0.95);
  EXPECT_LT(echo_of_pulse({}), 0.055);
}

}  // namespace
}  // namespace selvage::test::ice_accuracy
