#include "workspace.hpp"

namespace selvage::test {
namespace {

struct Case {
  std::string input;
  Arguments overrides;
  Arguments fields;
  Arguments reductions;
};

struct Decomposition {
  int ranks;
  int threads;
  std::string patches;
};

void expect_same_bits(const Case& given) {
  const Workspace workspace;
  std::string first;
  for (const Decomposition& each : std::vector<Decomposition>{
           {1, 1, "1 1 1"}, {2, 3, "7 1 3"}, {3, 2, "2 5 2"}, {4, 1, "1 1 1"}, {5, 2, "6 6 5"}}) {
    Arguments overrides = given.overrides;
    overrides.insert(overrides.end(),
                     {"Grid/Level/Box[1]/patches=" + each.patches, "Time/max_Timesteps=8",
                      "DataArchiver/outputLastTimestep=true"});
    workspace.simulate(shipped_input(given.input), overrides, each.ranks,
                       {"--threads", std::to_string(each.threads)});
    std::string results;
    for (const std::string& field : given.fields) results += workspace.csv(field);
    for (const std::string& name : given.reductions) {
      EXPECT_EQ(workspace.reduction(name).size(), 9U);
      results += workspace.read("out/" + name + ".dat");
    }
    if (first.empty()) first = results;
    EXPECT_TRUE(results == first) << "on " << each.ranks << " ranks";
  }
}

// Odd row lengths put each cell in a vector loop's body on one layout and its remainder on another.
const std::string odd_grid = "Grid/Level/Box/resolution=37 23 19";

TEST(SameBits, Burgers3D) {
  expect_same_bits({"burgers3d", {odd_grid}, {"u"}, {"max_error", "rms_error"}});
}
TEST(SameBits, Diffusion) { expect_same_bits({"diffusion", {odd_grid}, {"temperature"}, {}}); }
TEST(SameBits, Burger) { expect_same_bits({"burger", {odd_grid}, {"u"}, {}}); }
TEST(SameBits, Wave) {
  expect_same_bits({"wave", {odd_grid, "Grid/Level/periodic=1 0 1"}, {"phi", "pi"}, {}});
}
TEST(SameBits, PoissonOnSeveralBoxes) { expect_same_bits({"poisson1", {}, {"phi"}, {"residual"}}); }

}  // namespace
}  // namespace selvage::test
