#include <cmath>
#include <numbers>

#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

std::string lattice_input() {
  return source_folder() / "examples/lattice_boltzmann/lattice_boltzmann.ups";
}

Arguments lattice_of(int x, int y, int z) {
  return {fmt::format("Grid/Level/Box/upper=[{},{},{}]", x, y, z),
          fmt::format("Grid/Level/Box/resolution=[{},{},{}]", x, y, z),
          "Grid/Level/Box/patches=[1,1,1]"};
}

// At this viscosity, bounce-back puts the wall exactly halfway between two cells.
TEST(LatticeBoltzmannExample, ReachesPoiseuillesFlow) {
  const Workspace workspace("lattice_boltzmann");
  const double viscosity = std::numbers::sqrt3 / 12;
  // A wall below, and two rows of solid cells above.
  workspace.simulate(
      lattice_input(),
      lattice_of(2, 10, 2) + Arguments{fmt::format("lattice_boltzmann/viscosity={}", viscosity),
                                       "Initial/@value=y > 8", "Time/maxTime=1200"},
      1, {"--threads", "1"});
  const Values u = workspace.values("velocity");
  EXPECT_EQ(u.size(), 40U);
  for (const auto& [cell, value] : u) {
    const double y = cell[1] + 0.5;
    EXPECT_NEAR(value, y < 8 ? 1e-5 / (2 * viscosity) * y * (8 - y) : 0, 1e-12);
  }
}

/// Relative to the exact amplitude, when that has fallen to about a half.
double shear_wave_error(int side) {
  const Workspace workspace("lattice_boltzmann");
  const double k = 2 * std::numbers::pi / side;
  const int steps = side * side * 3 / 16;
  workspace.simulate(lattice_input(),
                     lattice_of(1, 1, side) +
                         Arguments{"Grid/Level/periodic=[1,1,1]", "lattice_boltzmann/force=[0,0,0]",
                                   "Initial/@label=velocity",
                                   fmt::format("Initial/@value=[0.001 * sin({} * z), 0, 0]", k),
                                   fmt::format("Time/maxTime={}", steps)},
                     1, {"--threads", "1"});
  const double amplitude = 0.001 * std::exp(-0.1 * k * k * steps);
  double error = 0;
  for (const auto& [cell, value] : workspace.values("velocity"))
    error = std::max(error, std::abs(value / amplitude - std::sin(k * (cell[2] + 0.5))));
  return error;
}

TEST(LatticeBoltzmannExample, DampsAShearWaveToSecondOrder) {
  const double coarse = shear_wave_error(16);
  const double fine = shear_wave_error(32);
  EXPECT_LT(fine, 0.01);
  EXPECT_NEAR(coarse / fine, 4, 0.2);
}

TEST(LatticeBoltzmannExample, KeepsItsMassWithTheSameBitsOnAnyDecomposition) {
  const Workspace workspace("lattice_boltzmann");
  const Arguments brief{"Time/maxTime=20"};
  workspace.simulate(lattice_input(), brief + Arguments{"Grid/Level/Box/patches=[1,1,1]"});
  const std::vector<double> masses = workspace.reduction("mass");
  ASSERT_EQ(masses.size(), 20U);
  for (const double mass : masses) EXPECT_NEAR(mass, (64 * 32 - 80) * 4, 1e-9);

  const Arguments other{lattice_input(), "--set", "DataArchiver/filebase=other", "--devices",
                        two_devices()};
  succeed(workspace, other + with_changes(brief + Arguments{"Grid/Level/Box/patches=[4,4,2]"}), 3);
  succeed(workspace, {"compare", "out", "other"});
}

}  // namespace
}  // namespace selvage::test
