// Runs that lose their values or come to a halt.
#include <fmt/format.h>

#include "resuming.hpp"

namespace selvage::test {
namespace {

TEST(NonFinite, TheFirstIsNamedOnAnyDecomposition) {
  const std::vector<std::tuple<int, int, Arguments>> cases{
      {0, 1, {}},
      {7, 3, {}},
      {11, 2, {"--set", "DataArchiver/checkpoint="}},
      {20, 1, {"--devices", "emulated:2"}}};
  for (const auto& [step, ranks, options] : cases) {
    const Workspace workspace("probe");
    const std::string number = std::to_string(step);
    const Finished run =
        workspace.run(Arguments{memory_input(), "--set", "Memory/spoilt_step=" + number, "--set",
                                "Time/max_delt_increase=0"} +
                          options,
                      ranks);
    EXPECT_EQ(run.status, 1);
    EXPECT_TRUE(mentions(run.errors,
                         {"component 1 of 'flow' is nan at [4, 1, 2] after step " + number + ","}));
    for (const int kept : steps_in(workspace, "out/checkpoints")) EXPECT_LT(kept, step);
  }
}

TEST(NonFinite, AnUnstableRunIsTracedToTheStepThatAnOutputShows) {
  const Workspace workspace;
  const Arguments unstable =
      Arguments{shipped_input("diffusion")} +
      with_changes({"Grid/Level/Box/resolution=8 8 8", "Diffusion/delt=1e20", "Time/delt_max=0",
                    "Time/maxTime=0", "Time/max_Timesteps=40", "DataArchiver/outputInterval=1e20",
                    "DataArchiver/filebase=out"});
  const Finished run = workspace.run(unstable, 2);
  EXPECT_EQ(run.status, 1);

  succeed(workspace, unstable + Arguments{"--allow-non-finite"});
  for (const auto& output : workspace.outputs()) {
    const std::string step = std::to_string(output.first);
    for (const auto& row : table_of(workspace.csv("temperature", {"--step", step}), ',')) {
      if (!row[3].ends_with("inf") && !row[3].ends_with("nan")) continue;
      const std::string place =
          fmt::format("at [{}, {}, {}] after step {},", row[0], row[1], row[2], step);
      EXPECT_TRUE(mentions(run.errors, {"'temperature' is ", place}));
      return;
    }
  }
  FAIL() << "the run stayed finite";
}

TEST(NonFinite, ASumThatOverflowsGetsAWarning) {
  const Finished run = Workspace().simulate(
      shipped_input("poisson1"),
      {"Time/max_Timesteps=2", "Grid/BoundaryConditions/Face[1]/BCType/@value=1e200"});
  EXPECT_TRUE(mentions(run.errors, {"'residual' is inf after step 1"}));
}

TEST(Stall, EachRankSaysWhatItWaitsFor) {
  const Workspace workspace("probe");
  Running run = workspace.start({source_folder() / "tests/simulation/probe.ups", "--set",
                                 "Probe/fault=stall", "--stall-seconds", "0.2"},
                                2);
  EXPECT_TRUE(run.reaches([&] {
    return mentions(run.errors_so_far(), {"rank 0 has stalled", "rank 1 has stalled",
                                          "task 'sabotage' in step 2", "waits for reduction '"});
  })) << run.errors_so_far();
  workspace.write("go on", "");
  EXPECT_EQ(run.wait().status, 0);
}

}  // namespace
}  // namespace selvage::test
