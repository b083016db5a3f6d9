// Runs that lose their values or come to a halt.
#include <fmt/format.h>

#include "tests/support/resuming.hpp"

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

TEST(NonFinite, AnOverflowIsTracedToTheStepThatAnOutputShows) {
  const Workspace workspace;
  const std::string wall = "Grid/BoundaryConditions/Face/";
  const Arguments heated =
      Arguments{shipped_input("diffusion")} +
      with_changes({"Grid/Level/Box/resolution=8 8 8", "Grid/Level/Box/upper=8 8 8",
                    "Grid/BoundaryConditions/DefaultMaterial=0", wall + "@side=x+",
                    wall + "BCType/@label=temperature", wall + "BCType/@var=Neumann",
                    wall + "BCType/@value=-1e308", "Time/delt_max=0", "Time/maxTime=0",
                    "Time/max_Timesteps=40", "DataArchiver/filebase=out"});
  const Finished run = workspace.run(heated + with_changes({"DataArchiver/outputInterval=1e9"}), 2);
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(
      run.errors, {"warning: 'temperature' is ", "is repeated from step 0", "--check-access"}));

  succeed(workspace,
          heated + Arguments{"--allow-non-finite", "--set", "DataArchiver/outputInterval=1e-9"});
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

TEST(NonFinite, ASumThatOverflowsEndsTheRun) {
  const Workspace workspace;
  const Arguments overflowing =
      Arguments{shipped_input("poisson1")} +
      with_changes({"Time/max_Timesteps=2", "Grid/BoundaryConditions/Face[1]/BCType/@value=1e200"});
  for (const int ranks : {1, 2}) {
    const Finished run = workspace.run(overflowing, ranks);
    EXPECT_EQ(run.status, 1);
    EXPECT_TRUE(mentions(run.errors, {"error: the reduction 'residual' is inf after step 1"}));
  }
  succeed(workspace, overflowing + Arguments{"--allow-non-finite"});
}

TEST(NonFinite, IsFoundOnParticles) {
  const std::string material = "MaterialProperties/MPM/material";
  const Arguments heavy =
      Arguments{shipped_input("mpm")} +
      with_changes({material + "[1]=", material + "/density=1e308",
                    "Grid/Level/Box/resolution=4 4 4", material + "/geom_object/box/max=40 20 40",
                    "Grid/Level/Box/upper=40 40 40"});
  const Finished one = Workspace().run(heavy);
  const Finished two = Workspace().run(heavy, 2);
  EXPECT_EQ(one.status, 1);
  EXPECT_EQ(two.status, 1);
  const std::size_t start = one.errors.find("'p.mass' is inf on particle ");
  ASSERT_NE(start, std::string::npos) << one.errors;
  EXPECT_TRUE(mentions(two.errors, {one.errors.substr(start), "after step 0"}));
}

TEST(Stall, EachRankSaysWhatItWaitsFor) {
  const Workspace workspace("probe");
  Running run = workspace.start({source_folder() / "tests/programs/probe.ups", "--set",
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
