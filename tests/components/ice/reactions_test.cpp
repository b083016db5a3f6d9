// The rates of the reaction models, and the mass that they move.
#include <numeric>

#include "tests/components/ice/runs.hpp"

namespace selvage::test::ice_reactions {
namespace {

using namespace ice_runs;

/// The slowest Rayleigh line that meets the products' pressure, which here depends on the volume
/// alone.
double chapman_jouguet_speed() {
  double least = INFINITY;
  for (int n = 500; n < 1000; ++n) {
    const double v = n / 1000.0;
    const double pressure =
        5e11 * std::exp(-4.5 * v) + 8e9 * std::exp(-1.2 * v) + 1.2e9 * std::pow(v, -1.3);
    least = std::min(least, std::sqrt(pressure / (1600 * (1 - v))));
  }
  return least;
}

/// Its speed into the explosive is what it burns in the second half of the steps.
TEST(IceDetonation, RunsAtTheChapmanJouguetSpeed) {
  for (const auto& [cells, tolerance] : {std::pair(400, 0.011), {800, 0.003}}) {
    const Workspace workspace;
    simulate(workspace, "detonation", {fmt::format("Grid/Level/Box/resolution={} 1 1", cells)});
    const mpm_runs::Rows burnt = mpm_runs::series(workspace, "totalMassBurned");
    const std::size_t middle = burnt.size() / 2;
    double mass = 0;
    for (std::size_t n = middle + 1; n < burnt.size(); ++n) mass += burnt[n][1];
    const double speed = mass / 1600 / (burnt.back()[0] - burnt[middle][0]);
    EXPECT_NEAR(speed / chapman_jouguet_speed(), 1, tolerance) << cells;
  }
}

/// Ward, Son and Brewster's flux of mass from a solid at 300 K. The solid's pyrolysis gives it by
/// the surface's temperature, and the flame's distance gives that temperature by the flux.
double steady_flux(double pressure) {
  constexpr double r = 8.314;
  constexpr double heat_capacity = 1400;
  const auto flux = [](double t) {
    return std::sqrt(1.637e15 * r * t * t * 0.2 * 1800 * std::exp(-1.76e5 / (r * t)) /
                     (1.76e5 * (heat_capacity * (t - 300) - 4e5 / 2)));
  };
  const double reaction = 4 * 0.07 * 1.6e-3 * std::pow(0.0342 * pressure / r, 2) / heat_capacity;
  return flux(root_between(600, 3000, [&](double t) {
    const double m = flux(t);
    const double flame_length = 2 * 0.07 / (heat_capacity * (std::sqrt(m * m + reaction) - m));
    const double conduction_length = 0.07 / (heat_capacity * m);
    return heat_capacity * (t - 300) - 4e5 - 3.018e6 / (1 + flame_length / conduction_length);
  }));
}

/// In the first step, at this pressure of the gas.
double flux_from_slab(const Arguments& model, double pressure) {
  const Workspace workspace;
  simulate(workspace, "slab",
           model + in_fluid(0, {fmt::format("geom_object/density={}", pressure / (350 * 1200))}) +
               Arguments{fmt::format("PhysicalConstants/reference_pressure={}", pressure),
                         "Time/max_Timesteps=1"});
  const std::vector<double> burnt = mpm_runs::series(workspace, "totalMassBurned").at(0);
  return burnt[1] / burnt[0] / 1e-6;
}

TEST(MpmIceBurning, AFlameHasTheRateOfWardSonAndBrewster) {
  for (const double pressure : {1e5, 2e6, 1e8})
    EXPECT_NEAR(flux_from_slab(burning("Steady_Burn"), pressure) / steady_flux(pressure), 1, 1e-9);
  for (const char* model : {"Unsteady_Burn", "DDT1"})
    EXPECT_NEAR(flux_from_slab(burning(model), 2e6) / steady_flux(2e6), 1, 1e-9) << model;
}

TEST(MpmIceBurning, ASimpleBurnFollowsAPowerOfThePressure) {
  EXPECT_NEAR(flux_from_slab(burning("Simple_Burn"), 2e6) / std::pow(20, 0.778), 1, 1e-9);
}

/// Its cracks are this many times as wide as a flame needs at 20 bar, by Belyaev's criterion.
Arguments cracked(double times_critical, const Arguments& changes = {}) {
  Arguments solid{
      "@type=visco_scram",
      "bulk_modulus=",
      "shear_modulus=",
      "PR=0.3",
      "Gamma=1",
      "CrackParameterA=1e-3",
      "CrackPowerValue=10",
      "CrackMaxGrowthRate=0",
      "CrackGrowthRate=0",
      "StressIntensityF=5e5",
      "CrackFriction=0.03",
      fmt::format("InitialCrackRadius={}", times_critical * std::sqrt(8e8 / std::pow(2e6, 2.84)))};
  for (int n = 1; n <= 5; ++n)
    solid = solid + Arguments{fmt::format("G{}=1e8", n), fmt::format("RTau{}=0", n)};
  return burning("DDT1", Arguments{"useCrackModel=true"} + changes) + mpm_runs::in_model(0, solid);
}

/// The 4 mm behind the surface hold two cracks, and a trace of the hot gas.
TEST(MpmIceBurning, HotGasBurnsInCracksThatAreWideEnough) {
  EXPECT_NEAR(flux_from_slab(cracked(0.99), 2e6) / steady_flux(2e6), 1, 1e-9);
  EXPECT_NEAR(flux_from_slab(cracked(1.01), 2e6) / steady_flux(2e6), 3, 1e-8);
  EXPECT_NEAR(flux_from_slab(cracked(1.01), 1.9e6) / steady_flux(1.9e6), 1, 1e-9);
  EXPECT_EQ(flux_from_slab(cracked(1.01, {"IgnitionTemp=1300"}), 2e6), 0);
}

/// In 90 steps it crosses 3.6 cells: one at the surface (2), two in cracks (3), and part of one
/// (1).
TEST(MpmIceBurning, AFlameRunsThroughCracksAtItsSpeed) {
  for (const auto& [width, regimes] :
       {std::pair(2.0, std::vector<double>{0, 1, 3, 3, 2}), {0.5, {0, 0, 0, 0, 2}}}) {
    const Workspace workspace;
    simulate(workspace, "slab",
             cracked(width, {"useInductionTime=true", "IgnitionConst=1", "PressureShift=1e5",
                             "PreexpoConst=400", "ExponentialConst=0"}) +
                 Arguments{"Time/delt_max=1e-7", "Time/max_Timesteps=90",
                           "DataArchiver/save[2]/@label=burning"});
    std::vector<double> found = cells_of(workspace, "burning_0");
    found.resize(regimes.size());
    EXPECT_EQ(found, regimes);
  }
}

/// As in Uintah, `TotalMass` has the solid's mass before the step's burning and the gas's after it.
void expect_mass_kept(const std::string& input, const Arguments& changes, double least_share_burnt,
                      double tolerance) {
  SCOPED_TRACE(changes.front());
  const Workspace workspace;
  simulate(workspace, input, changes);
  const std::vector<double> burnt = workspace.reduction("totalMassBurned");
  const std::vector<double> total = workspace.reduction("TotalMass");
  const std::vector<double> gas = workspace.reduction("TotalMass_1");
  ASSERT_EQ(burnt.size(), total.size());
  double drift = 0;
  for (std::size_t n = 0; n < total.size(); ++n)
    drift = std::max(drift, std::abs((total[n] - burnt[n]) / (total[0] - burnt[0]) - 1));
  EXPECT_LT(drift, tolerance);
  const double made = std::accumulate(burnt.begin() + 1, burnt.end(), 0.0);
  EXPECT_GT(made / total[0], least_share_burnt);
  EXPECT_NEAR((gas.back() - gas[0]) / made, 1, 1e-11);
}

TEST(MpmIceBurning, AClosedBoxKeepsItsMass) {
  for (const Arguments& model : {burning("Simple_Burn"), burning("Steady_Burn"),
                                 burning("Unsteady_Burn"), burning_after_induction()})
    expect_mass_kept("charge", model, 5e-5, 1e-14);
}

/// Particles that have all but burnt away are dropped with what is left of them.
TEST(MpmIceBurning, ItDoesSoWhileAllTheSolidBurnsOrDetonates) {
  expect_mass_kept("slab",
                   burning("Simple_Burn", {"BurnCoeff=300"}) + Arguments{"Time/max_Timesteps=1000"},
                   0.99, 1e-8);
  expect_mass_kept(
      "slab", burning("DDT1", {"ThresholdPressureJWL=2.2e6"}) + Arguments{"Time/max_Timesteps=600"},
      0.99, 1e-7);
}

TEST(IceModels, AUsersOwnConvertsOneGasIntoAnother) {
  const Workspace workspace("steering");
  simulate(workspace, "bubble",
           below("Models/Model[2]",
                 {"@type=fading", "fromMaterial=dense", "toMaterial=light", "rate=2"}));
  EXPECT_LT(euler::drift_of(workspace, "TotalMass"), 1e-14);
  const mpm_runs::Rows left = mpm_runs::series(workspace, "TotalMass_1");
  ASSERT_EQ(left.size(), 30U);
  const double exact = left[0][1] * std::exp(-2 * (left.back()[0] - left[0][0]));
  EXPECT_NEAR(left.back()[1] / exact, 1, 0.007);
}

}  // namespace
}  // namespace selvage::test::ice_reactions
