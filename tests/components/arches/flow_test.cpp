// Flow of variable density: against a manufactured solution, Uintah and its own balances.
#include <numbers>

#include "tests/components/arches/runs.hpp"

namespace selvage::test::arches_flow {
namespace {

using namespace arches_runs;

/// Of the mixture fraction and of the velocity along x. Steps shrink with the square of the cells.
std::array<double, 2> wave_errors(int cells, const Arguments& changes) {
  const Workspace workspace;
  simulate(workspace, "waves",
           changes + Arguments{fmt::format("Grid/Level/Box/resolution={0} {0} 1", cells),
                               fmt::format("Time/delt_max={}", 0.04 * 256 / cells / cells)});
  const Values speeds = workspace.values("CCUVelocity");
  const double spacing = 2 * std::numbers::pi / cells;
  std::array<double, 2> squares{};
  for (const auto& [cell, fraction] : workspace.values("f")) {
    const double x = (cell[0] + 0.5) * spacing - 0.48;
    const double y = (cell[1] + 0.5) * spacing;
    const double exact = 0.5 + 0.4 * std::sin(x) * std::sin(y);
    const double speed = 1 - 0.1 * std::cos(x) * std::sin(y) * (1 + 4 * exact);
    squares[0] += std::pow(fraction - exact, 2);
    squares[1] += std::pow(speeds.at(cell) - speed, 2);
  }
  return {std::sqrt(squares[0]) / cells, std::sqrt(squares[1]) / cells};
}

TEST(ArchesFlow, IsOfSecondOrderOnAManufacturedSolution) {
  for (const Arguments& scheme : {Arguments{}, conservative()}) {
    const std::array<double, 2> coarse = wave_errors(32, scheme);
    const std::array<double, 2> fine = wave_errors(64, scheme);
    for (int n = 0; n < 2; ++n) {
      EXPECT_NEAR(std::log2(coarse.at(n) / fine.at(n)), 2, 0.1) << n;
      EXPECT_LT(fine.at(n), 3e-3) << n;
    }
  }
}

TEST(ArchesFlow, AJetHasUintahsEnergyWithEachScheme) {
  for (const auto& [order, energy] : {std::pair{"first", 56.282387342848},
                                      {"second", 60.563301485191},
                                      {"third", 61.776406939621}}) {
    const Workspace workspace;
    simulate(workspace, "jet", of_order(order));
    EXPECT_NEAR(workspace.reduction("totalKineticEnergy").back() / energy, 1, 1e-9) << order;
  }
}

double jet_energy(const Arguments& changes) {
  const Workspace workspace;
  simulate(workspace, "jet", changes + Arguments{"Time/max_Timesteps=5"});
  return workspace.reduction("totalKineticEnergy").back();
}

TEST(ArchesFlow, HypresCriterionCanBeAskedForByName) {
  const std::string parameters = "ExplicitSolver/PressureSolver/Parameters";
  const Arguments loose = in_arches(below(parameters, {"tolerance=1e-2"}));
  const Arguments own = loose + Arguments{"Solver="};
  EXPECT_NE(jet_energy(own), jet_energy(loose));
  EXPECT_EQ(jet_energy(own + in_arches(below(parameters, {"norm=Residual", "criteria=RightSide"}))),
            jet_energy(loose));
}

TEST(ArchesFlow, ALaterFaceOfAnotherNameReplacesASide) {
  const Arguments later = {"Face[7]/@name=first", "Face[8]/@name=second", "Face[8]/@side=z+",
                           "Face[8]/BCType/@label=door", "Face[8]/BCType/@var=OpenBC"};
  EXPECT_EQ(jet_energy(below("Grid/BoundaryConditions", later)),
            jet_energy({"Grid/BoundaryConditions/Face[7]/BCType[1]/@var=OpenBC"}));
}

TEST(ArchesFlow, UintahsSchemeKeepsMassAndTheConservativeOneScalarsToo) {
  EXPECT_LT(balance_error(Workspace().simulate(own_input("jet"), {}), "mass"), 1e-11);
  for (const char* order : {"first", "second", "third"}) {
    const Finished run = Workspace().simulate(own_input("jet"), conservative() + of_order(order));
    EXPECT_LT(balance_error(run, "mass"), 1e-13) << order;
    EXPECT_LT(balance_error(run, "the elements in f"), 1e-13) << order;
  }
}

Arguments dynamic_model() {
  return in_arches({"Turbulence=", "Turbulence/@model=compdynamicprocedure"}) + of_order("second");
}

TEST(ArchesFlow, TheDynamicModelFavoursNoDirection) {
  // The sides along y lie far from the jet.
  const Workspace workspace;
  simulate(workspace, "jet",
           dynamic_model() + in_arches({"BoundaryConditions/intrusions="}) +
               Arguments{"Grid/Level/Box/lower=0 -0.5 0", "Grid/Level/Box/upper=1.2 1.5 0.8",
                         "Grid/Level/Box/resolution=12 20 8", "Time/max_Timesteps=10",
                         "DataArchiver/save[2]/@label=turb_viscosity"});
  const Values eddy = workspace.values("turb_viscosity");
  const double most = std::ranges::max(eddy | std::views::values);
  EXPECT_GT(most, 1e-5);
  for (const auto& [cell, value] : eddy)
    EXPECT_NEAR(value, eddy.at({cell[0], 19 - cell[1], cell[2]}), 1e-3 * most);
}

void expect_same_bits(const std::string& input, const Arguments& changes) {
  const Arguments layout{"Grid/Level/Box/patches=3 2 2"};
  mpm_runs::expect_same_bits(input, changes, layout);
  mpm_runs::expect_declared_reads(input, changes + layout);
}

TEST(ArchesSameBits, AJetPastABlock) {
  expect_same_bits(own_input("jet"),
                   dynamic_model() + Arguments{"Solver="} +
                       in_arches({"Properties/first_order_drhodt=false"}) +
                       in_arches(below("ExplicitSolver/PressureSolver/Parameters",
                                       {"solver=", "preconditioner=", "tolerance=1e-2"})));
}

Arguments small_fire() {
  return Arguments{"Grid/Level/Box/resolution=12 12 10", "Time/max_Timesteps=30"} +
         below("DataArchiver",
               {"outputInterval=", "outputTimestepInterval=10", "checkpoint/@cycle=9",
                "checkpoint/@timestepInterval=14", "mean[1]/@start=0", "mean[2]/@start=0",
                "plane/@every=1", "probe/@every=1"});
}

TEST(ArchesSameBits, ARadiatingFire) {
  expect_same_bits(shipped_input("methane_fire"), small_fire());
}

TEST(ArchesFlow, AnOpenSideLosesPressureByBernoullisLaw) {
  // Gas that is drawn out at 2 m/s enters from rest.
  const Workspace workspace;
  Arguments sides = below("Face[1]/BCType[1]", {"value=-2 0 0"}) +
                    below("Face[2]/BCType[1]", {"value=-2 0 0"}) +
                    Arguments{"Face[2]/BCType[2]/value=0", "Face[3]/BCType[1]/@var=openbc"};
  for (int n = 0; n < 4; ++n) sides.emplace_back("Face[4]=");
  simulate(workspace, "jet",
           below("Grid/BoundaryConditions", sides) + in_arches({"BoundaryConditions="}) +
               Arguments{"Grid/Level/periodic=0 1 1", "Grid/Level/Box/extraCells=1 0 0",
                         "DataArchiver/save[1]/@label=pressurePS"});
  for (const double pressure : cells_of(workspace, "pressurePS"))
    EXPECT_NEAR(pressure, -0.5 * 1.2 * 2 * 2, 1e-9);
}

TEST(ArchesFlow, TheHybridSchemeIsCentralInSlowFlow) {
  const auto share = [](const std::string& viscosity) {
    const Workspace workspace;
    simulate(workspace, "waves",
             in_arches({"ExplicitSolver/MomentumSolver/convection_scheme=hybrid"}) +
                 Arguments{"PhysicalConstants/viscosity=" + viscosity,
                           "DataArchiver/save[1]/@label=conv_scheme_x"});
    return std::ranges::min(cells_of(workspace, "conv_scheme_x"));
  };
  EXPECT_EQ(share("0.3"), 1);
  // Nothing flows along z.
  EXPECT_DOUBLE_EQ(share("1e-6"), 2.0 / 6);
}

TEST(ArchesFlow, ABoilerKeepsItsMassElementsAndEnergy) {
  const Finished run = Workspace().simulate(shipped_input("boiler"), {"Time/max_Timesteps=100"});
  for (const char* name : {"mass", "the elements in coal_gas", "energy"})
    EXPECT_LT(balance_error(run, name), 1e-12) << name;
}

TEST(ArchesFlow, AFireKeepsItsMassElementsAndEnergy) {
  const Finished run = Workspace().simulate(shipped_input("methane_fire"), small_fire());
  EXPECT_LT(balance_error(run, "mass"), 1e-12);
  EXPECT_LT(balance_error(run, "the elements in mixture_fraction"), 1e-6);
  EXPECT_LT(balance_error(run, "energy"), 1e-12);
}

}  // namespace
}  // namespace selvage::test::arches_flow
