// Fluids on other layouts, on devices and across a restart.
#include "tests/components/ice/runs.hpp"

namespace selvage::test::ice_bits {
namespace {

using namespace ice_runs;

void expect_same_bits(const std::string& name, const std::string& patches,
                      const Arguments& changes = {}) {
  const Arguments layout{"Grid/Level/Box/patches=" + patches};
  mpm_runs::expect_same_bits(own_input(name), changes, layout);
  mpm_runs::expect_declared_reads(own_input(name), changes + layout);
}

TEST(IceSameBits, TwoFluidsWithAScalarOnMovingLevels) { expect_same_bits("bubble", "3 2 1"); }

TEST(IceSameBits, ImplicitPressureOnMovingLevels) {
  expect_same_bits("bubble", "3 2 1", implicit_pressure() + Arguments{"Time/delt_max=0.02"});
}

TEST(IceSameBits, ImplicitPressureWithGravityEddiesAndAnInlet) {
  expect_same_bits("room", "2 3 2");
}

TEST(IceSameBits, LodiSide) {
  expect_same_bits("pulse", "2 2 1",
                   Arguments{"Initial/@label=temp_CC", "Initial/@value=300 + 30 * x * y"} +
                       below("DataArchiver", {"outputTimestepInterval=10", "checkpoint/@cycle=9",
                                              "checkpoint/@timestepInterval=14"}) +
                       Arguments{"Grid/Level/Box/resolution=15 7 1", "Time/max_Timesteps=30"});
}

TEST(MpmIceSameBits, UnsteadyBurning) {
  expect_same_bits("charge", "3 2 1", burning("Unsteady_Burn"));
}

TEST(MpmIceSameBits, BurningAfterInduction) {
  expect_same_bits("charge", "3 2 1", burning_after_induction());
}

}  // namespace
}  // namespace selvage::test::ice_bits
