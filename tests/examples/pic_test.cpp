#include <cmath>
#include <numbers>

#include "scheduler/backend/backend.hpp"
#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

std::string pic_input() { return source_folder() / "examples/pic/pic.ups"; }

/// The kinetic energy is a constant less a cosine of twice the frequency. So its changes d from
/// step to step obey d[n - 1] + d[n + 1] = 2 cos(2 frequency dt) d[n].
double plasma_frequency(const std::vector<double>& kinetic, double dt) {
  const auto change = [&](std::size_t n) { return kinetic[n + 1] - kinetic[n]; };
  double products = 0;
  double squares = 0;
  for (std::size_t n = 1; n + 2 < kinetic.size(); ++n) {
    products += (change(n - 1) + change(n + 1)) * change(n);
    squares += change(n) * change(n);
  }
  return std::acos(products / (2 * squares)) / (2 * dt);
}

TEST(PicExample, OscillatesAtThePlasmaFrequencyAndKeepsItsCharge) {
  const Workspace workspace("pic");
  constexpr double dt = 0.1;
  for (const int side : {16, 64}) {
    workspace.simulate(pic_input(), {fmt::format("Grid/Level/Box/resolution=[{},2,1]", side),
                                     fmt::format("Time/delt_max={}", dt),
                                     "Initial/@value=1 + 1e-4 * cos(2 * pi * x)"});
    // The grid lowers the frequency by cos(k h / 2), and the leapfrog method raises it a little.
    const double on_grid = std::cos(std::numbers::pi / side);
    const double frequency = plasma_frequency(workspace.reduction("kinetic"), dt);
    EXPECT_NEAR(frequency, 2 / dt * std::asin(on_grid * dt / 2), 1e-6) << side;
    EXPECT_NEAR(frequency, 1, 5.0 / (side * side));
    const std::vector<double> charges = workspace.reduction("charge");
    EXPECT_EQ(charges.size(), 70);
    for (const double charge : charges) EXPECT_NEAR(charge, -1, 1e-14);
  }
}

TEST(PicExample, HasTheSameBitsOnAnyDecompositionAndAfterARestart) {
  const Workspace workspace("pic");
  // The wave is strong enough to carry particles into other cells and across the sides.
  const Arguments strong{"Grid/Level/Box/resolution=[12,8,1]",
                         "Time/delt_max=0.5",
                         "Time/maxTime=2",
                         "pic/per_side=3",
                         "Initial/@value=1 + 0.8 * cos(2 * pi * (x + y) + 1)",
                         "DataArchiver/checkpoint/@timestepInterval=2",
                         "Solver/Parameters/tolerance=1e-2"};
  workspace.simulate(pic_input(), strong + Arguments{"Grid/Level/Box/patches=[1,1,1]"}, 1,
                     Backend::has_gpus() ? Arguments{} : Arguments{"--check-access"});
  for (const double charge : workspace.reduction("charge")) EXPECT_NEAR(charge, -1, 1e-14);

  const Arguments other{pic_input(), "--set", "DataArchiver/filebase=other", "--devices",
                        two_devices()};
  succeed(workspace, other + with_changes(strong + Arguments{"Grid/Level/Box/patches=[3,2,1]"}), 3);
  succeed(workspace, {"compare", "out", "other"});

  succeed(workspace,
          {"--restart", "other", "--checkpoint", "0", "--set", "DataArchiver/filebase=resumed"});
  succeed(workspace, {"compare", "out", "resumed", "--common-steps"});
  EXPECT_EQ(steps_in(workspace, "resumed").back(), 4);
}

}  // namespace
}  // namespace selvage::test
