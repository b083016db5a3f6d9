// Components that end the run, reject steps and have diagnostics.
#include <set>

#include "tests/support/steering.hpp"

namespace selvage::test {
namespace {

class Control : public testing::Test {
 protected:
  Control() {
    write_steering_input(
        workspace, "hasty",
        {"u", "v", "slow", "dust.age", "smooth", "squares", "total", "energy", "mass"}, "", "",
        "[1,0,1]");
  }

  Finished run(const std::string& folder, const Arguments& changes, const Arguments& options = {},
               int ranks = 1) const {
    return succeed(workspace, steering_run(folder, changes) + options, ranks);
  }
  void expect_same(const std::string& one, const std::string& other) const {
    succeed(workspace, {"compare", one, other});
  }
  /// Each line of `some` must be that of its step in `all`. Returns those steps.
  std::vector<int> expect_part_of(const std::string& all, const std::string& some) const {
    succeed(workspace, {"compare", all, some, "--common-steps"});
    std::vector<int> steps;
    for (const char* table : {"/energy.dat", "/mass.dat"}) {
      steps.clear();
      const Table lines = table_of(workspace.read(all + table), '\t');
      for (const auto& line : table_of(workspace.read(some + table), '\t')) {
        steps.push_back(std::stoi(line.at(0)));
        EXPECT_EQ(line, lines.at(steps.back() - 1)) << some << table;
      }
    }
    return steps;
  }
  /// The steps in which a diagnostic has run.
  static std::vector<int> steps_of(const std::string& diagnostic, const Finished& finished) {
    std::set<int> steps;
    for (const auto& line : table_of(finished.out, ' ')) {
      if (line.size() == 2 && line[0] == diagnostic) steps.insert(std::stoi(line[1]));
    }
    return {steps.begin(), steps.end()};
  }

  Workspace workspace{"steering"};
};

TEST_F(Control, ARedoneStepHasTheBitsOfOneThatWasTakenAtOnce) {
  EXPECT_FALSE(mentions(run("foreseen", {"hasty/foreseen=true"}).out, {"rejected"}));
  const Finished redone =
      run("redone", {"DataArchiver/checkpoint/@timestepInterval=4"}, {"--report", "r.json"});
  EXPECT_TRUE(
      mentions(redone.out, {"done: 8 steps to time 4.5", "4 rejected steps: too long, seen early",
                            "2 rejected steps: too long, seen late",
                            "2 rejected steps: loop 'relax' has not converged"}));
  EXPECT_TRUE(mentions(workspace.read("r.json"), {R"("too long, seen early": 4)"}));
  expect_same("foreseen", "redone");

  run("ranks",
      {"LoadBalancer/@type=DLB", "LoadBalancer/dynamicAlgorithm=random",
       "LoadBalancer/timestepInterval=2"},
      {}, 3);
  expect_same("foreseen", "ranks");
  run("devices", {}, {"--devices", "emulated:2", "--device-policy", "round-robin"});
  expect_same("foreseen", "devices");
  succeed(workspace, {"--restart", "redone", "--set", "DataArchiver/filebase=resumed", "--threads",
                      "2", "--check-access"});
  expect_rest_of(workspace, "redone", "resumed", 5);
}

TEST_F(Control, ProbesAndMeansSeeNoRejectedStepAndKeepTheirDiagnosticsRunning) {
  const Arguments sampled{"DataArchiver/probe/@name=gauge", "DataArchiver/probe/@label=smooth",
                          "DataArchiver/probe/@at=[0.3,0.4,0.5]", "DataArchiver/mean/@label=u",
                          "DataArchiver/save[1]/@label=u_mean"};
  run("foreseen", sampled + Arguments{"hasty/foreseen=true"});
  run("redone", sampled + Arguments{"DataArchiver/outputTimestepInterval=7"}, {}, 2);
  EXPECT_EQ(table_of(workspace.read("redone/gauge.dat"), '\t').size(), 8U);
  EXPECT_EQ(workspace.read("foreseen/gauge.dat"), workspace.read("redone/gauge.dat"));
  succeed(workspace, {"compare", "foreseen", "redone", "--common-steps"});
}

TEST_F(Control, ARedoneStepHasThoseBitsOnARefinedGrid) {
  write_steering_input(workspace, "levels", {"u", "a.cloud", "b.cloud", "a.slope", "b.total"},
                       R"(<AMR> <Regridder type="Tiled"> <max_levels>2</max_levels>
      <cell_refinement_ratio>[[2,2,2]]</cell_refinement_ratio>
      <min_patch_size>[[4,4,4]]</min_patch_size> <min_boundary_cells>[1,1,1]</min_boundary_cells>
      <cell_stability_dilation>[0,0,0]</cell_stability_dilation> </Regridder> </AMR>
      <levels> <threshold>0.2</threshold> </levels>)");
  run("out", {"levels/foreseen=true"});
  EXPECT_EQ(workspace.values("a.cloud"), workspace.values("b.cloud"));
  const Finished redone =
      run("redone", {"DataArchiver/outputTimestepInterval=3"}, {"--devices", "emulated:2"}, 2);
  EXPECT_TRUE(mentions(redone.out, {"8 rejected steps: too long", "after 1 regrid"}));
  EXPECT_EQ(steps_in(workspace, "redone"), (std::vector{1, 4, 7}));
  succeed(workspace, {"compare", "out", "redone", "--common-steps"});
  EXPECT_EQ(workspace.read("out/b.total.dat"), workspace.read("redone/b.total.dat"));
}

TEST_F(Control, ARedoneStepHasThoseBitsWhenFieldsAreStreamed) {
  write_steering_input(workspace, "levels", {"u", "a.cloud", "a.slope"});
  const Arguments larger{"Grid/Level/Box/resolution=[16,16,16]", "Grid/Level/Box/patches=[2,2,4]",
                         "Time/max_Timesteps=4", "DataArchiver/outputTimestepInterval=3"};
  run("foreseen", larger + Arguments{"levels/foreseen=true"});
  const Finished streamed =
      run("streamed", larger, {"--devices", "emulated:1", "--device-memory", "700K"});
  EXPECT_TRUE(mentions(streamed.out, {"of its cells streamed", "4 rejected steps"}));
  expect_same("foreseen", "streamed");
}

TEST_F(Control, EndlessRejectionEndsTheRunAndWritesNothing) {
  const Finished limited = workspace.run(steering_run("out", {"hasty/most_redos=1"}));
  EXPECT_EQ(limited.status, 1);
  EXPECT_TRUE(mentions(limited.errors, {"step 1 is still rejected at the size 0.5, after 1 redo",
                                        "too long, seen early ('early' is true)"}));
  EXPECT_TRUE(steps_in(workspace, "out").empty());
  const Finished floored = workspace.run(steering_run("out", {"Time/delt_min=0.3"}));
  EXPECT_EQ(floored.status, 1);
  EXPECT_TRUE(mentions(floored.errors, {"at the size 0.3", "Lower <delt_min>"}));
}

TEST_F(Control, AConditionEndsTheRunWithAllItsOutput) {
  run("all", {});
  // The condition is tested only in steps 1, 3 and 6, and only step 6 reaches it.
  const Arguments changes{"DataArchiver/outputTimestepInterval=4", "DataArchiver/frequency=4",
                          "hasty/stop_step=4", "hasty/stop_period=3"};
  const Finished stopped = run("out", changes, {"--report", "r.json"}, 2);
  EXPECT_TRUE(mentions(stopped.out, {"done: 6 steps", "reason: it is time to stop"}));
  EXPECT_TRUE(mentions(workspace.read("r.json"), {R"("end_reason": "it is time to stop")"}));
  EXPECT_EQ(steps_in(workspace, "out"), (std::vector{1, 5, 6}));
  EXPECT_EQ(steps_in(workspace, "out/checkpoints").back(), 6);
  EXPECT_EQ(expect_part_of("all", "out"), (std::vector{4, 6}));

  const Arguments resume{"--restart", "out", "--threads", "1", "--set", "DataArchiver/filebase=on"};
  EXPECT_TRUE(mentions(succeed(workspace, resume).out, {"done: 6 steps", "reason: it is time"}));
  EXPECT_TRUE(mentions(
      succeed(workspace,
              resume + with_changes({"hasty/stop_step=99", "DataArchiver/outputLastTimestep=true"}))
          .out,
      {"done: 8 steps"}));
  EXPECT_EQ(expect_part_of("all", "on"), (std::vector{8}));
}

TEST_F(Control, AConditionFailsTheRun) {
  const Finished failed = workspace.run(steering_run("out", {"hasty/fail_step=3"}), 2);
  EXPECT_EQ(failed.status, 1);
  EXPECT_TRUE(mentions(failed.errors, {"step 3 has failed: it is time to fail ('step' is 3)"}));
  EXPECT_EQ(steps_in(workspace, "out"), (std::vector{1, 2}));
  EXPECT_EQ(workspace.reduction("total").size(), 2);
  EXPECT_TRUE(mentions(workspace.run(steering_run("out", {"hasty/fail_step=0"})).errors,
                       {"step 0 has failed"}));
}

TEST_F(Control, DiagnosticsRunOnlyInStepsThatSaveThem) {
  run("all", {});
  const Arguments rarely{"DataArchiver/outputTimestepInterval=4", "DataArchiver/frequency=3"};
  const Finished rare = run("rare", rarely, {"--devices", "emulated:2"}, 2);
  EXPECT_EQ(steps_of("field", rare), (std::vector{1, 5}));
  EXPECT_EQ(steps_of("both", rare), (std::vector{1, 3, 5, 6, 8}));
  EXPECT_EQ(expect_part_of("all", "rare"), (std::vector{3, 6, 8}));

  // The steps end at 0.25, 0.75, 1.25, 2.25, 2.5, 3, 3.5 and 4.5, but are first tried with size 1.
  std::string input = workspace.read("in.ups");
  const std::string by_steps = "<outputTimestepInterval>1</outputTimestepInterval>";
  workspace.write("in.ups", input.replace(input.find(by_steps), by_steps.size(),
                                          "<outputInterval>1.6</outputInterval>"));
  run("by_time", {});
  EXPECT_EQ(steps_in(workspace, "by_time"), (std::vector{1, 4, 7}));
  expect_part_of("all", "by_time");
}

TEST_F(Control, DiagnosticsAreThereWhenTheClockOrASignalEndsTheRun) {
  const Arguments seldom{"DataArchiver/outputTimestepInterval=999999",
                         "DataArchiver/outputLastTimestep=true"};
  const Arguments changes =
      seldom + Arguments{"Time/max_Timesteps=999999", "DataArchiver/frequency=999999"};
  run("timed", changes + Arguments{"Time/max_wall_time=0.5"});
  const int last = steps_in(workspace, "timed/checkpoints").back();
  if (last > 0) {  // On a busy machine, the set-up alone may take that long.
    run("all", seldom + Arguments{fmt::format("Time/max_Timesteps={}", last)});
    EXPECT_EQ(steps_in(workspace, "timed").back(), last);
    EXPECT_EQ(expect_part_of("all", "timed").back(), last);
  }
  const Finished signalled = run("signalled", changes + Arguments{"hasty/signal_step=2"});
  EXPECT_TRUE(mentions(signalled.out, {"stopped by SIGALRM: 2 steps"}));
  EXPECT_EQ(steps_of("field", signalled), (std::vector{1}));
}

TEST_F(Control, AReportDescribesTheLastStepAndRunsOnlyThereIfThatIsKnown) {
  write_steering_input(workspace, "reporting", {}, "<reporting/>");
  const std::string no_output = "DataArchiver/outputTimestepInterval=0";
  const Finished whole = run("out", {no_output, "DataArchiver/checkpoint/@timestepInterval=5"},
                             {"--report", "r.json"}, 2);
  EXPECT_TRUE(mentions(whole.out, {"\ncells: 512 of 512\nlast step: 8\n"}));
  EXPECT_EQ(steps_of("tally", whole), (std::vector{8}));
  EXPECT_TRUE(mentions(workspace.read("r.json"), {R"("cells: 512 of 512",)", R"("last step: 8")"}));

  const Finished resumed = succeed(workspace, {"--restart", "out", "--devices", "emulated:1"});
  EXPECT_TRUE(mentions(resumed.out, {"restart: ", "cells: 512 of 512", "last step: 8"}));

  const Finished stopped = run("stopped", {no_output, "reporting/stop_step=3"});
  EXPECT_TRUE(mentions(stopped.out, {"reason: enough", "last step: 3"}));
  EXPECT_EQ(steps_of("tally", stopped), (std::vector{1, 2, 3}));
}

TEST_F(Control, DiagnosticsKeepTheirBitsInStepsThatRunAsOne) {
  write_steering_input(workspace, "plain", {"smooth"}, "", "", "[0,0,0]");
  const Arguments large{"Grid/Level/Box/resolution=[128,128,128]", "Time/max_Timesteps=14",
                        "DataArchiver/outputTimestepInterval=13"};
  run("single", large, {"--reuse", "off"});
  run("fused", large);
  expect_same("single", "fused");
  const Arguments small{"Time/max_Timesteps=140", "DataArchiver/outputTimestepInterval=69"};
  run("cores", small);
  run("replayed", small, {"--devices", "emulated:1"});
  expect_same("cores", "replayed");
}

}  // namespace
}  // namespace selvage::test
