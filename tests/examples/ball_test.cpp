#include <fmt/format.h>

#include <cmath>

#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

std::string ball_input() { return source_folder() / "examples/ball/ball.ups"; }

/// The same regions are refined at any `scale`.
Arguments ball_with_cells_split_in(int scale) {
  const auto cube = [&](int length) { return fmt::format("[{0}, {0}, {0}]", length * scale); };
  return {"Grid/Level/Box/resolution=" + cube(16), "AMR/Regridder/min_patch_size=[" + cube(4) + "]",
          "AMR/Regridder/min_boundary_cells=" + cube(2),
          "AMR/Regridder/cell_stability_dilation=" + cube(1)};
}

TEST(Ball, HasAPotentialOfSecondOrderOnThreeLevels) {
  const Workspace workspace("ball");
  std::vector<double> errors;
  for (const int scale : {1, 2}) {
    workspace.simulate(ball_input(), ball_with_cells_split_in(scale));
    errors.push_back(workspace.reduction("largest_error").back());
    EXPECT_LE(workspace.reduction("gravity_iterations").back(), 12);
  }
  EXPECT_GT(std::log2(errors[0] / errors[1]), 1.8);
  workspace.simulate(ball_input(), {"AMR="});
  EXPECT_LT(errors[0], workspace.reduction("largest_error").back() / 5);
}

TEST(Ball, HasTheSameBitsOnAnyRanksAndDevices) {
  const Workspace workspace("ball");
  workspace.simulate(ball_input(), {});
  workspace.simulate(ball_input(), {"Grid/Level/Box/patches=[1, 3, 2]"}, 3,
                     {"--devices", two_devices()});
  succeed(workspace, {"compare", "out.000", "out.001"});
}

}  // namespace
}  // namespace selvage::test
