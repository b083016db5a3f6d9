// Runs that cannot go on, and inputs that are refused.
#include "tests/components/changed_input.hpp"
#include "tests/components/ice/runs.hpp"

namespace selvage::test::ice_failures {
namespace {

using namespace ice_runs;

std::string errors_of_failed(const Workspace& workspace, const std::string& input,
                             const Arguments& changes) {
  const Finished run =
      workspace.run(Arguments{own_input(input), "--threads", "1"} +
                    with_changes(changes + Arguments{"DataArchiver/filebase=out"}));
  EXPECT_NE(run.status, 0);
  return run.errors;
}

/// With its remedy, the failed run must end as one that never needed it.
void expect_rescue(const Workspace& workspace, const std::string& input, const Arguments& remedy) {
  succeed(workspace, Arguments{"--restart", "out.000", "--threads", "1"} + with_changes(remedy));
  simulate(workspace, input, remedy);
  succeed(workspace, {"compare", "out.001", "out.002", "--common-steps"});
}

TEST(IceFailure, ACellWithoutEquilibriumIsNamedAndTheRunCanBeRescued) {
  const Workspace workspace;
  EXPECT_TRUE(mentions(
      errors_of_failed(workspace, "water_air", {"CFD/ICE/max_iteration_equilibration=1"}),
      {"step 1 has failed", "no pressure lets the materials fill a cell", "0.0025, 0.5, 0.5]",
       "'air' began with the density 500, velocity [0, 0, 0], temperature 700",
       "'water' began with the density 1e-09", "checkpoints/step_000000.h5"}));
  expect_rescue(workspace, "water_air", {"CFD/ICE/max_iteration_equilibration=100"});
}

TEST(IceFailure, AStepThatIsRedoneInVainNamesItsCellAndTheRunCanBeRescued) {
  const Workspace workspace;
  EXPECT_TRUE(mentions(
      errors_of_failed(workspace, "tube", {"CFD/cfl=1e4", "Time/maxTime=100", "Time/delt_max=100"}),
      {"step 1 is still rejected", "after 30 redos", "the outflow exceeds a cell's volume",
       "position [0.495, 0.5, 0.5], cell [49, 0, 0]",
       "'gas' began with the density 1, velocity [0, 0, 0], temperature 1",
       "checkpoints/step_000000.h5"}));
  expect_rescue(workspace, "tube", {"Time/maxTime=0.2", "Time/delt_max=1e-3", "CFD/cfl=1e4"});
}

TEST(IceFailure, ObjectsMustFillEachCellOnce) {
  const std::string air = "MaterialProperties/ICE/material[1]/geom_object/box/max=";
  for (const auto& [input, change, fault, cell] :
       {std::tuple("water_air", air + "0.6 9 9", "overlap", "cell [100, 0, 0]"),
        {"water_air", air + "0.4 9 9", "gap", "cell [80, 0, 0]"},
        {"slab", "MaterialProperties/MPM/material/geom_object/box/max=0.002 1 1", "gap",
         "cell [2, 0, 0]"}}) {
    EXPECT_TRUE(
        mentions(errors_of_failed(Workspace(), input, {change}), {"<geom_object>", fault, cell}));
  }
}

TEST(IceInput, EachFaultGetsOneMessage) {
  struct Case {
    std::string input;
    Arguments changes;
    Arguments parts;
  };
  const std::string exchange = "MaterialProperties/exchange_properties";
  const std::vector<Case> cases{
      {"channel",
       in_conditions({"Face[2]/BCType[3]="}),
       {"x+ has no boundary condition labelled 'Temperature'"}},
      {"tube", in_conditions({"Face[2]="}), {"x+ has no boundary condition"}},
      {"pulse", in_conditions({"LODI="}), {"x+ is LODI, but no <LODI>"}},
      {"water_air", {exchange + "/exchange_coefficients/heat=[1, 2]"}, {"2 materials", "1 in all"}},
      {"water_air", {exchange + "="}, {"<exchange_properties> is missing"}},
      {"water_air", {"PhysicalConstants/gravity=-9 0 0"}, {"<isSurroundingMatl>"}},
      {"detonation",
       {"Models/Model/JWLpp/toMaterial=smoke"},
       {"cannot be 'smoke'", "Use one of: products"}},
      {"detonation", {"Models/Model/JWLpp/toMaterial=explosive"}, {"cannot be 'explosive'"}},
      {"dye", {"Models/Model/PassiveScalar/scalar/constants/diffusivity=-1"}, {"is negative"}},
      {"slab", burning("DDT1", {"useCrackModel=true"}), {"has no cracks", "visco_scram"}},
      {"room", in_fluid(0, {"dynamic_viscosity=0"}), {"no fluid is viscous"}},
      {"tube", in_fluid(0, {"gamma=1"}), {"above 1"}},
      {"tube", in_fluid(0, {"EOS/@type=Tillotson"}), {"'Tillotson'", "not supported"}},
      {"tube", {"CFD/cfl=0"}, {"<cfl> is 0"}},
      {"slab", {exchange + "/exchange_coefficients/momentum=[1, 2]"}, {"2 materials"}},
      {"water_air", in_fluid(1, {"geom_object/volumeFraction=50"}), {"is above 1"}},
      {"tube",
       in_fluid(0,
                {"EOS/@type=TST", "EOS/a=5", "EOS/b=0.05", "EOS/u=0", "EOS/w=0", "EOS/Gamma=1.01",
                 "geom_object[1]/temperature=250", "geom_object[2]/temperature=250"}),
       {"no speed of sound"}},
      {"channel", in_conditions({"Face[1]/BCType[2]/@var=Dirchlet"}), {"Did you mean 'Dirichlet'"}},
      {"channel", in_conditions({"Face[1]/BCType[2]/@id=gas"}), {"the number of a material"}},
      {"detonation", {"Models/Model/@type=JWLp"}, {"Did you mean 'JWLpp'"}},
      {"detonation", {"Models/Model/@type=DDT0", "DataArchiver/save[5]="}, {"not supported"}},
      {"slab", burning("Simple_Burn", {"fromMaterial=gas"}), {"the only fluid"}},
      {"slab",
       burning("Simple_Burn", {"fromMaterial=gas"}) + mpm_runs::in_material(0, {"@name=gas"}),
       {"'gas' stands for two materials"}}};
  for (const auto& [input, changes, parts] : cases) {
    const std::string faults = faults_of_changed_file(own_input(input), changes);
    EXPECT_TRUE(mentions(faults, parts));
    EXPECT_EQ(table_of(faults, '\n').size(), 1U) << faults;
  }
}

/// No guess at a list gets past its length, so the blocks after it stay unread.
TEST(IceInput, WhatFollowsTheWrongNumberOfRatesIsNotCalledUnknown) {
  const std::string faults = faults_of_changed(
      "bursting_cylinder",
      {"MaterialProperties/exchange_properties/exchange_coefficients/momentum=[1]",
       "Time/speed=1"});
  EXPECT_TRUE(mentions(faults, {"3 materials", "<speed> is unknown"}));
  EXPECT_EQ(table_of(faults, '\n').size(), 2U) << faults;
}

TEST(IceInput, ChoicesTakeAnyCaseAndAScalarNeedsOnlyAName) {
  EXPECT_EQ(faults_of_changed_file(own_input("channel"),
                                   in_conditions({"Face[1]/BCType[2]/@var=dirichlet"})),
            "");
  EXPECT_EQ(faults_of_changed_file(
                own_input("dye"),
                below("Models/Model", {"@type=passivescalar", "PassiveScalar/scalar/constants=",
                                       "PassiveScalar/scalar/initialization="})),
            "");
}

}  // namespace
}  // namespace selvage::test::ice_failures
