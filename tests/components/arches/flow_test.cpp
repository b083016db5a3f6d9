// Flow of variable density: against a manufactured solution, Uintah and its own balances.
#include <numbers>
#include <ranges>

#include "tests/components/arches/runs.hpp"

namespace selvage::test::arches_flow {
namespace {

using namespace arches_runs;

Arguments limited_density() { return in_arches({"Properties/limit_face_density=true"}); }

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
  for (const Arguments& scheme :
       {Arguments{}, conservative(), conservative() + limited_density()}) {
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

void expect_same_jet(const Arguments& changes) {
  expect_same_bits(own_input("jet"),
                   changes + Arguments{"Solver="} +
                       in_arches(below("ExplicitSolver/PressureSolver/Parameters",
                                       {"solver=", "preconditioner=", "tolerance=1e-2"})));
}

TEST(ArchesSameBits, AJetPastABlock) {
  expect_same_jet(dynamic_model() + in_arches({"Properties/first_order_drhodt=false"}));
}

TEST(ArchesSameBits, AJetWithDeardorffsModelAndALimitedDensity) {
  expect_same_jet(limited_density() + conservative() + of_order("second") +
                  in_arches({"Turbulence=", "TurbulenceModels/model/@type=deardorff"}));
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

/// Of the jet's input, only a duct along x is left. Its far end is open.
Arguments duct(double speed) {
  const std::string velocity = fmt::format("BCType[1]/value={} 0 0", speed);
  Arguments sides = below("Face[1]", {velocity, "BCType[2]/@var=Neumann"}) +
                    Arguments{"Face[2]=", "Face[2]/BCType[1]/@var=openbc", "Face[2]/BCType[2]="};
  for (int n = 0; n < 4; ++n) sides.emplace_back("Face[3]=");
  return below("Grid/BoundaryConditions", sides) +
         in_arches({"BoundaryConditions=", "TransportEqns/Eqn/initialization/constant=0.25"}) +
         Arguments{"Grid/Level/periodic=0 1 1", "Grid/Level/Box/extraCells=1 0 0",
                   "PhysicalConstants/gravity=0 0 0", "DataArchiver/outputLastTimestep=true"};
}

TEST(ArchesFlow, AnOpenSideLosesPressureByBernoullisLaw) {
  // Gas that is drawn out at 2 m/s enters from rest.
  const Workspace workspace;
  simulate(workspace, "jet", duct(-2) + Arguments{"DataArchiver/save[1]/@label=pressurePS"});
  for (const double pressure : cells_of(workspace, "pressurePS"))
    EXPECT_NEAR(pressure, -0.5 * 0.8 * 2 * 2, 1e-9);
}

TEST(ArchesFlow, AnOpenSideLetsInTheGasBeyondAndLetsOutItsOwn) {
  const auto at_end = [](const Arguments& changes) {
    const Workspace workspace;
    simulate(workspace, "jet", changes + conservative() + Arguments{"Time/max_Timesteps=60"});
    return workspace.values("f").at({11, 0, 0});
  };
  const Arguments given = below("Grid/BoundaryConditions/Face[2]/BCType[2]",
                                {"@label=f", "@var=Dirichlet", "value=0.75"});
  EXPECT_NEAR(at_end(duct(-2) + given), 0.75, 1e-3);
  EXPECT_NEAR(at_end(duct(2) + given), 0.25, 1e-12);
  // Without a condition the gas beyond is as at the start, whatever a source makes of that within.
  const Arguments source = in_arches(
      below("TransportEqns", {"Eqn/src/@label=gain", "Sources/src/@label=gain",
                              "Sources/src/@type=constant_src", "Sources/src/constant=0.2"}));
  const double gain_in_a_cell = 0.2 * 0.1 / (0.8 * 2);
  EXPECT_NEAR(at_end(duct(-2) + source), 0.25 + gain_in_a_cell / 2, gain_in_a_cell / 2);
  const Arguments uneven = in_arches(
      below("TransportEqns/Eqn/initialization", {"constant=", "@type=formula", "value=x / 2"}));
  EXPECT_TRUE(mentions(complaints("jet", duct(-2) + uneven), {"no condition for 'f'"}));
}

TEST(ArchesFlow, SidesAndIntrusionsThatCannotActAsGivenAreNamed) {
  const auto sides = [](const Arguments& changes) {
    return below("Grid/BoundaryConditions", changes);
  };
  EXPECT_TRUE(mentions(
      complaints("jet", sides({"Face[3]/BCType[1]/@var=WallBC", "Face[4]/BCType[1]/@var=WallBC",
                               "Face[5]/BCType[1]/@var=WallBC"})),
      {"cannot leave"}));
  EXPECT_TRUE(mentions(
      complaints("jet", sides(below("Face[2]/BCType[1]", {"@var=MassFlowInlet", "value=-1"}))),
      {"is negative"}));
  EXPECT_TRUE(mentions(
      complaints("jet", sides({"Face[3]/BCType[1]/value=100", "Face[6]/BCType[1]/value=1 0 0"}), 0),
      {"the pressure there is 0", "walls are at rest"}));
  const std::string missed = complaints("jet", sides({"Face[2]/@origin=0 5 5"}), 0);
  EXPECT_TRUE(mentions(missed, {"covers no point"}));
  EXPECT_EQ(missed.find("reads only those labelled"), std::string::npos) << missed;
  const Arguments thin =
      in_arches({"BoundaryConditions/intrusions/intrusion/geom_object/box/max=0.54 0.6 0.5"});
  EXPECT_TRUE(mentions(complaints("jet", thin, 0), {"holds the centre of no cell"}));
  EXPECT_EQ(complaints("jet", {}, 0).find("of no cell"), std::string::npos);
}

TEST(ArchesFlow, SmagorinskysWidthIsTheCellsByDefault) {
  EXPECT_EQ(jet_energy(in_arches({"Turbulence/filterl=", "Turbulence/fac_mesh="})), jet_energy({}));
}

TEST(ArchesFlow, GasesKeepTheirVolumeIfTheDensityOnFacesIsLimited) {
  // Vortices stir patches of the light gas, which does not diffuse.
  const auto divergence = [](double step, const Arguments& changes) {
    const Workspace workspace;
    simulate(
        workspace, "waves",
        changes + conservative() +
            Arguments{fmt::format("Time/delt_max={}", step),
                      "DataArchiver/save[1]/@label=velocityDivergence"} +
            in_arches(
                below("TransportEqns",
                      {"Sources=", "Eqn/src=", "Eqn/conv_scheme=super_bee",
                       "Eqn/initialization/value=sin(x + 1) * sin(y + 0.5) > 0.3 ? 1 : 0"}) +
                below("ExplicitSolver/MomentumSolver", {"src=", "initialization/u=sin(x) * cos(y)",
                                                        "initialization/v=-cos(x) * sin(y)"})));
    double squares = 0;
    for (const double value : cells_of(workspace, "velocityDivergence")) squares += value * value;
    return std::sqrt(squares);
  };
  // What is left is the density's lag, which goes with the step.
  const double fine = divergence(0.004, limited_density());
  EXPECT_NEAR(divergence(0.008, limited_density()) / fine, 2, 0.3);
  EXPECT_GT(divergence(0.004, {}), 10 * fine);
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

TEST(ArchesFlow, AStepThatEmptiesACellIsRedone) {
  const Arguments hasty =
      below("Time", {"delt_max=0.06", "timestep_multiplier=3", "max_Timesteps=3"}) +
      in_arches(
          below("TransportEqns/Eqn",
                {"Clipping/low=0", "Clipping/high=1", "initialization/constant=1"}) +
          below("ExplicitSolver/MomentumSolver/initialization", {"@type=constant", "const_u=4"}));
  const auto says_so = [&](const std::string& redoes) {
    const Finished run = Workspace().run(
        Arguments{own_input("jet"), "--threads", "1"} +
        with_changes(hasty +
                     in_arches({"ExplicitSolver/restartOnNegativeDensityGuess=" + redoes})));
    return (run.out + run.errors).find("takes more from a cell") != std::string::npos;
  };
  EXPECT_TRUE(says_so("true"));
  EXPECT_FALSE(says_so("false"));
}

TEST(ArchesFlow, AFireKeepsItsMassElementsAndEnergy) {
  const Finished run = Workspace().simulate(shipped_input("methane_fire"), small_fire());
  EXPECT_LT(balance_error(run, "mass"), 1e-12);
  EXPECT_LT(balance_error(run, "the elements in mixture_fraction"), 1e-6);
  EXPECT_LT(balance_error(run, "energy"), 1e-12);
}

}  // namespace
}  // namespace selvage::test::arches_flow
