#include "scheduler/backend/backend.hpp"
#include "tests/support/workspace.hpp"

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

std::string results_of(const Case& given, const Decomposition& how, Arguments options = {}) {
  const Workspace workspace;
  Arguments overrides = given.overrides;
  overrides.insert(overrides.end(),
                   {"Grid/Level/Box[1]/patches=" + how.patches, "Time/max_Timesteps=14",
                    "DataArchiver/outputLastTimestep=true"});
  options.insert(options.end(), {"--threads", std::to_string(how.threads)});
  workspace.simulate(shipped_input(given.input), overrides, how.ranks, options);
  std::string results;
  for (const std::string& field : given.fields) results += workspace.csv(field);
  for (const std::string& name : given.reductions) {
    EXPECT_EQ(workspace.reduction(name).size(), 15U);
    results += workspace.read("out/" + name + ".dat");
  }
  return results;
}

/// `devices` is "emulated" or "logical", and `plain` has the same arithmetic.
void expect_same_bits_on(const std::string& devices, const Case& given, const std::string& plain) {
  const std::string cap = devices == "logical" ? "280KiB" : "96KiB";
  const std::vector<std::tuple<Decomposition, int, Arguments>> runs{
      {{1, 1, "1 1 1"}, 1, {"--device-memory", cap}},
      {{1, 1, "3 3 3"}, 4, {}},
      {{1, 2, "3 4 5"}, 3, {"--device-policy", "dynamic"}},
      {{2, 1, "2 5 2"}, 2, {"--device-policy", "random", "--device-memory", cap}},
      {{1, 1, "6 6 5"}, 2, {"--device-policy", "round-robin", "--device-memory", "400KiB"}},
      {{3, 1, "7 1 3"}, 2, {"--device-policy", "compact"}}};
  for (auto [how, count, options] : runs) {
    options.insert(options.end(), {"--devices", devices + ":" + std::to_string(count)});
    EXPECT_TRUE(results_of(given, how, options) == plain) << testing::PrintToString(options);
  }
}

void expect_same_bits(const Case& given) {
  const std::string plain = results_of(given, {1, 1, "1 1 1"});
  for (const Decomposition& each : std::vector<Decomposition>{
           {2, 3, "7 1 3"}, {3, 2, "2 5 2"}, {4, 1, "1 1 1"}, {5, 2, "6 6 5"}}) {
    EXPECT_TRUE(results_of(given, each) == plain) << "on " << each.ranks << " ranks";
  }
  for (const std::string size : {"8KiB", "64KiB"}) {
    EXPECT_TRUE(results_of(given, {2, 2, "3 2 2"}, {"--scratchpad", size}) == plain) << size;
  }
  if (Backend::has_gpus()) {
    expect_same_bits_on("logical", given, plain);
    return;
  }
  expect_same_bits_on("emulated", given, plain);
  EXPECT_TRUE(results_of(given, {2, 1, "2 2 2"}, {"--devices", "cacheless"}) == plain);
  EXPECT_TRUE(results_of(given, {2, 2, "4 4 4"},
                         {"--devices", "emulated:2", "--host-share", "0.3", "--gpu-aware-mpi",
                          "on"}) == plain);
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
