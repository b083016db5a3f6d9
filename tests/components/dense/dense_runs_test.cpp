// The dense solver, as users run it.
#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

TEST(DenseRuns, EveryKindHasABackwardErrorBelowTheBound) {
  for (const std::string kind : {"llt", "lu"}) {
    for (const std::string numbers : {"real", "complex"}) {
      const Workspace workspace;
      workspace.simulate(shipped_input("dense"), {"Dense/kind=" + kind, "Dense/numbers=" + numbers,
                                                  "Dense/order=300", "Dense/tile=64"});
      const std::vector<double> errors = workspace.reduction("backward_error");
      ASSERT_EQ(errors.size(), 2U);
      EXPECT_NE(errors[0], errors[1]);
      for (const double error : errors) EXPECT_TRUE(error > 0 && error < 1e-13) << error;
    }
  }
}

TEST(DenseRuns, GiveTheSameBitsOnRanksAndOnADeviceSmallerThanTheMatrix) {
  const auto errors = [](int ranks, const Arguments& options) {
    const Workspace workspace;
    workspace.simulate(shipped_input("dense"), {"Dense/order=300", "Dense/tile=48"}, ranks,
                       options);
    return workspace.read("out/backward_error.dat");
  };
  const std::string plain = errors(1, {"--devices", "none", "--threads", "1"});
  EXPECT_EQ(errors(4, {"--devices", "none", "--threads", "1"}), plain);
  EXPECT_EQ(errors(2, {"--devices", "emulated:1", "--device-memory", "512KiB"}), plain);
}

TEST(DenseRuns, EndWithTheTileOfABadPivot) {
  const Finished run = Workspace().run(
      Arguments{shipped_input("dense")} + with_changes({"Dense/numbers=real", "Dense/shift=0.8"}),
      2);
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(run.errors, {"in tile (2,2) of matrix 'A'", "not positive definite"}));
}

TEST(DenseRuns, RefuseSizesThatCannotWork) {
  for (const auto& [changes, words] :
       {std::pair(Arguments{"Dense/order=0"}, "order is below 1"),
        {{"Dense/tile=-1"}, "tile is below 1"},
        {Arguments{"Dense/order=50000", "Dense/tile=2"}, "Enlarge"}}) {
    const Finished run = Workspace().run(Arguments{shipped_input("dense")} + with_changes(changes));
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, {words}));
  }
}

}  // namespace
}  // namespace selvage::test
