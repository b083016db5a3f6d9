// Uintah's recorded cases, and its answers for the inputs beside this file. Where those are
// periodic across one cell, Uintah had mirrors.
#include "tests/components/ice/runs.hpp"
#include "tests/components/recorded_case.hpp"

namespace selvage::test::ice_answers {
namespace {

using namespace ice_runs;

void expect_energies(const std::string& input, const Arguments& changes, double kinetic,
                     double internal) {
  const Workspace workspace;
  simulate(workspace, input, changes);
  EXPECT_NEAR(workspace.reduction("KineticEnergy").back() / kinetic, 1, 1e-9);
  EXPECT_NEAR(workspace.reduction("TotalIntEng").back() / internal, 1, 1e-9);
}

TEST(IceUintah, FirstOrderWithTheConservativeStep) {
  expect_energies("tube",
                  below("CFD/ICE", {"advection/@type=FirstOrder",
                                    "TimeStepControl/Scheme_for_delT_calc=conservative",
                                    "TimeStepControl/knob_for_speedSound=1"}),
                  0.0689068335469, 1.29970400466);
}

TEST(IceUintah, AShockInWater) { expect_energies("water_air", {}, 532783.284180, 752907291.152); }

TEST(IceUintah, ADetonation) {
  expect_energies("detonation", {"Time/maxTime=1e-6"}, 37399546.6767, 59338177.8569);
}

TEST(IceUintah, AnInletUnderGravityWithImplicitPressure) {
  expect_energies("room", {"CFD/ICE/turbulence="}, 0.0997097353763, 150400.032001);
}

TEST(IceUintah, ALodiSide) {
  expect_energies("pulse", {"Time/maxTime=2.2e-3"}, 0.597583078810, 253998.052669);
}

TEST(MpmIceUintah, ARigidPiston) {
  expect_energies("piston", {"Time/maxTime=0.01"}, 1228.47080274, 215190.179132);
}

TEST(MpmIceUintah, EachWayToBurn) {
  expect_energies("charge", burning("Simple_Burn"), 0.174399945462, 6.52059429711);
  expect_energies("charge", burning("Steady_Burn"), 0.187778735682, 6.50140830734);
  expect_energies("charge", burning("Unsteady_Burn"), 0.187780235591, 6.50152815085);
  expect_energies("charge", burning_after_induction(), 0.174387844091, 6.50669820643);
}

class IceRecordedCase : public testing::TestWithParam<const char*> {};

TEST_P(IceRecordedCase, TakesItsStepsAndEndsAsUintahDoes) { expect_recorded_end(GetParam()); }

INSTANTIATE_TEST_SUITE_P(, IceRecordedCase,
                         testing::Values("ice_couette", "ice_hot_blob_2mat",
                                         "ice_implicit_hot_blob", "ice_natural_convection",
                                         "ice_passive_scalar", "ice_rate_stick", "ice_riemann_2d",
                                         "ice_shock_tube", "ice_water_air", "mpmice_burn",
                                         "mpmice_cylinder_test", "mpmice_flag", "mpmice_piston",
                                         "mpmice_wedge"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace selvage::test::ice_answers
