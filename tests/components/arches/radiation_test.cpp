// Discrete ordinates and the gas's absorption, against exact solutions.
#include <numbers>
#include <numeric>

#include "tests/components/arches/runs.hpp"
#include "tests/components/rmcrt/radiation.hpp"

namespace selvage::test::arches_radiation {
namespace {

using arches_runs::below;
using arches_runs::cells_of;
using arches_runs::in_arches;

constexpr double black_flux = 5.67e-8 * 1e12;  // at 1000 K

std::string enclosure() { return arches_runs::own_input("enclosure"); }
void radiate(const Workspace& workspace, const Arguments& changes) {
  arches_runs::simulate(workspace, "enclosure", changes);
}

Arguments ordinates(const Arguments& changes) {
  return in_arches(below("TransportEqns/Sources/src[1]/DORadiationModel", changes));
}
Arguments calculator(const Arguments& changes) {
  return in_arches(below("PropertyModelsV2/model/calculator", changes));
}
Arguments absorbing(double coefficient) {
  return calculator({"@type=constant", fmt::format("abskg_value={}", coefficient)});
}
/// A field that a source gives, from step 1 on. They are counted from 2.
Arguments given(int number, const std::string& label, const std::string& formula) {
  return in_arches(below(fmt::format("TransportEqns/Sources/src[{}]", number),
                         {"@label=" + label, "@type=formula", "value=" + formula}));
}
Arguments scattering(double coefficient, double asymmetry) {
  return ordinates({"ScatteringOn=true"}) + given(2, "scatkt", std::to_string(coefficient)) +
         given(3, "asymmetryParam", std::to_string(asymmetry));
}
/// Counted from 1.
Arguments wall(int side, double temperature, double emissivity) {
  return below(fmt::format("Grid/BoundaryConditions/Face[{}]", side),
               {fmt::format("BCType[2]/value={}", temperature),
                fmt::format("BCType[3]/value={}", emissivity)});
}
Arguments with_block(double temperature) {
  return in_arches(below("BoundaryConditions/intrusions/intrusion",
                         {"geom_object/box/min=[0.3,0.2,0.2]", "geom_object/box/max=[0.7,0.6,0.5]",
                          fmt::format("constant_temperature/@T={}", temperature)}));
}
Arguments steps(int count) { return {fmt::format("Time/max_Timesteps={}", count)}; }
/// Between the walls at x = 0 and 1.
Arguments slab(int cells, int across = 1) {
  return {fmt::format("Grid/Level/Box/resolution={} {} 1", cells, across),
          "Grid/Level/periodic=[0,1,1]", "Grid/Level/Box/extraCells=[1,0,0]"};
}

TEST(ArchesOrdinates, MeetBurnsAndChriston) {
  const Workspace workspace;
  radiate(workspace, ordinates({"ordinates=8", "QuadratureSet=LegendreChebyshev"}) +
                         Arguments{"Grid/Level/Box/resolution=41 21 21"});
  const Values heating = workspace.values("divQ");
  for (int i = 0; i < 41; ++i) {
    const double exact = radiation::burns_and_christon((i + 0.5) / 41);
    EXPECT_NEAR(-heating.at({i, 10, 10}) / black_flux, exact, 0.01 * exact) << i;
  }
}

TEST(ArchesOrdinates, LeaveAnIsothermalEnclosureInEquilibriumWithAnySet) {
  Arguments hot = with_block(1000);
  for (int side = 1; side <= 6; ++side) hot = hot + wall(side, 1000, 1);
  for (const auto& [set, order] : {std::pair("LevelSymmetric", 2),
                                   {"LevelSymmetric", 6},
                                   {"LevelSymmetric", 16},
                                   {"LegendreChebyshev", 20}}) {
    SCOPED_TRACE(order);
    const Workspace workspace;
    radiate(workspace, hot + ordinates({fmt::format("ordinates={}", order),
                                        fmt::format("QuadratureSet={}", set)}));
    for (const double incident : cells_of(workspace, "radiationVolq"))
      EXPECT_NEAR(incident / black_flux, 4, 1e-12);
    for (const double flux : cells_of(workspace, "radiationFluxS"))
      EXPECT_NEAR(flux / black_flux, 1, 1e-12);
  }
}

TEST(ArchesOrdinates, GiveTheGasWhatGreyWallsLose) {
  constexpr std::array temperatures{1500.0, 300.0, 0.0, 800.0, 1000.0, 1200.0};
  constexpr std::array emissivities{1.0, 0.7, 0.9, 0.5, 0.8, 0.6};
  constexpr std::array cells{6, 5, 4};
  Arguments changes = ordinates({"ReflectOn=true"}) + scattering(0.5, 0.6) + steps(40);
  for (int side = 0; side < 6; ++side)
    changes = changes + wall(side + 1, temperatures.at(side), emissivities.at(side));
  const Workspace workspace;
  radiate(workspace, changes);

  double lost = 0;
  for (int side = 0; side < 6; ++side) {
    const int count = cells.at(side / 2);
    const double emitted = black_flux * std::pow(temperatures.at(side) / 1000, 4);
    for (const auto& [cell, arriving] :
         workspace.values(std::string("radiationFlux") + "WESNBT"[side])) {
      if (cell.at(side / 2) == side % 2 * (count - 1))
        lost += emissivities.at(side) * (emitted - arriving) * count / 120;
    }
  }
  const std::vector<double> heating = cells_of(workspace, "divQ");
  EXPECT_GT(lost, 0.1 * black_flux);
  // The cosines of the set have seven digits.
  EXPECT_NEAR(std::accumulate(heating.begin(), heating.end(), 0.0) / 120, lost, 1e-6 * lost);
}

TEST(ArchesOrdinates, GiveTheEmissionOfASlabAlsoAcrossPeriodicSides) {
  const double exponential_integral_3 = 0.1096919672;  // at 1
  const Arguments changes = absorbing(1) + ordinates({"ordinates=8"});
  const Workspace flat;
  radiate(flat, changes + slab(200));
  const double flux = cells_of(flat, "radiationFluxE").back();
  EXPECT_NEAR(flux / black_flux, 1 - 2 * exponential_integral_3, 5e-3);

  const Workspace wide;
  radiate(wide, changes + slab(200, 2) + steps(20));
  EXPECT_NEAR(cells_of(wide, "radiationFluxE").back(), flux, 1e-9 * flux);
}

// With eight directions, the equations are those of two streams at the cosine 1 / sqrt(3).
TEST(ArchesOrdinates, LetAScatteringSlabPassWhatTwoStreamsDo) {
  for (const double asymmetry : {0.0, 0.9}) {
    const Workspace workspace;
    radiate(workspace, absorbing(0) + ordinates({"ordinates=2"}) + scattering(1, asymmetry) +
                           slab(200) + wall(1, 1000, 1) + steps(30));
    const double exact = 1 / (1 + (1 - asymmetry / 3) * std::numbers::sqrt3 / 2);
    EXPECT_NEAR(cells_of(workspace, "radiationFluxE").back() / black_flux, exact, 2e-3);
  }
}

TEST(ArchesOrdinates, SolveInTheMultiplesOfTheirPeriod) {
  const Workspace workspace;
  radiate(workspace, in_arches({"TransportEqns/Sources/src/calc_frequency=3"}) + steps(5) +
                         Arguments{"DataArchiver/outputTimestepInterval=1"});
  const auto at = [&](const char* step) {
    return cells_of(workspace, "divQ", 0, {"--step", step});
  };
  EXPECT_EQ(at("2"), std::vector(120, 0.0));
  EXPECT_LT(at("3").front(), 0);
  EXPECT_EQ(at("5"), at("3"));
}

TEST(ArchesOrdinates, HaveTheSameBitsOnAnyLayoutAndAcrossARestart) {
  const Arguments changes =
      ordinates({"ReflectOn=true"}) + scattering(0.5, 0.6) + wall(1, 1500, 0.5) + with_block(700) +
      steps(24) +
      in_arches({"TransportEqns/Sources/src[1]/calc_frequency=4",
                 "TimeIntegrator/ExplicitIntegrator/@order=second"}) +
      below("DataArchiver",
            {"outputTimestepInterval=5", "checkpoint/@cycle=9", "checkpoint/@timestepInterval=14"});
  const Arguments patches{"Grid/Level/Box/patches=3 2 2"};
  mpm_runs::expect_same_bits(enclosure(), changes, patches);
  mpm_runs::expect_same_bits(
      enclosure(),
      changes + Arguments{"Grid/Level/periodic=[0,0,1]", "Grid/Level/Box/extraCells=[1,1,0]"},
      patches);
  mpm_runs::expect_declared_reads(enclosure(), changes + patches);
}

TEST(ArchesAbsorption, FollowsHottelsChartsAndTheGreyGases) {
  const Workspace workspace;
  // The cells have 1500 degrees Rankine, 1200 K, 1650 K and 2100 K, and a foot-atmosphere of
  // dioxide.
  radiate(workspace, slab(4) + steps(2) + given(2, "heat", "max(1500 / 1.8, 525 + 1800 * x)") +
                         given(3, "CO2", "0.1") + given(4, "H2O", "0") + given(5, "soot", "1e-7") +
                         calculator({"@type=hottel_sarofim", fmt::format("opl={}", 10 / 3.281),
                                     "temperature/@label=heat"}));
  const std::vector<double> absorption = cells_of(workspace, "gas");
  const auto emissivity = [&](int cell, double temperature) {
    const double of_soot = 3.72 * 5.5046 / 0.014388 * 1e-7 * temperature;
    return 1 - std::exp((of_soot - absorption.at(cell)) * 10 / 3.281);
  };
  EXPECT_NEAR(emissivity(0, 1500 / 1.8), std::exp(-1.89565) - 0.01544, 1e-9);
  const auto grey_gas = [](double weight, double strength) {
    return weight * (1 - std::exp(-strength / 3.281));
  };
  const double hot = grey_gas(0.28846, 0.464) + grey_gas(0.1737, 3.47) + grey_gas(0.01474, 121.6);
  EXPECT_NEAR(emissivity(3, 2100), hot, 1e-9);
  EXPECT_NEAR(emissivity(2, 1650), (emissivity(1, 1200) + hot) / 2, 1e-9);
}

TEST(ArchesOrdinates, RefuseBadInput) {
  const Workspace workspace;
  const auto errors = [&](const Arguments& changes) {
    return workspace.run(Arguments{enclosure(), "--check"} + with_changes(changes)).errors;
  };
  EXPECT_TRUE(
      mentions(errors(ordinates({"ordinates=10"})), {"LevelSymmetric has no set of this order"}));
  EXPECT_TRUE(mentions(errors(ordinates({"ordinates=3", "QuadratureSet=LegendreChebyshev"})),
                       {"Use an even number"}));
  EXPECT_TRUE(mentions(errors(ordinates({"ScatteringOn=true"})), {"nothing computes 'scatkt'"}));
  EXPECT_TRUE(mentions(errors(wall(2, 300, 1.5)), {"the wall's emissivity", "Use 0 to 1"}));
}

}  // namespace
}  // namespace selvage::test::arches_radiation
