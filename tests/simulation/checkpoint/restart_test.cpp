// Checkpoints, and runs that go on from them.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

namespace fs = std::filesystem;
using Steps = std::vector<int>;

TEST(Checkpoints, ComeAtUintahsStepsAndCycle) {
  const auto written = [](const Arguments& changes) {
    const Workspace workspace("probe");
    workspace.simulate(
        memory_input(),
        Arguments{"Time/delt_max=0.25", "Time/clamp_time_to_output=false"} + changes);
    return steps_in(workspace, "out/checkpoints");
  };
  const std::string tag = "DataArchiver/checkpoint/@";
  EXPECT_EQ(written({}), (Steps{5, 9, 13, 17}));
  EXPECT_EQ(written({tag + "cycle=2", tag + "lastTimestep=true"}), (Steps{17, 20}));
  EXPECT_EQ(written({tag + "timestepInterval=", tag + "interval=1.6"}), (Steps{7, 13, 20}));
  EXPECT_EQ(written({tag + "timestepInterval=0.001", tag + "interval=1.6"}), (Steps{7, 13, 20}));
  EXPECT_EQ(written({tag + "timestepInterval=", tag + "walltimeIntervalHours=1",
                     tag + "walltimeStart=0"}),
            Steps{0});
  EXPECT_EQ(
      written({tag + "timestepInterval=", "Time/delt_init=0.2", "Time/delt_init/@checkpoint=true"}),
      Steps{0});
}

TEST(Restart, GivesTheUnbrokenRunOnAnyRanksPatchesAndDevices) {
  const Workspace workspace("probe");
  succeed(workspace, {memory_input()}, 3);
  const std::vector<std::pair<int, Arguments>> ways{
      {1, {"--devices", "none"}},
      {2, {"--set", "Grid/Level/Box/patches=1 5 1", "--set", "DataArchiver/compression=gzip"}},
      {5, {"--set", "Grid/Level/Box/patches=2 1 2", "--devices", "all"}},
      {1, {"--devices", "emulated:2", "--host-share", "0.3"}}};
  for (int n = 0; n < std::ssize(ways); ++n) {
    succeed(workspace,
            Arguments{"--restart", "out.000", "--checkpoint", std::to_string(n)} + ways[n].second,
            ways[n].first);
    expect_rest_of(workspace, "out.000", "out", 5 + 4 * n);
  }
  // These were written on the cores, and compressed.
  for (const char* folder : {"out.001", "out.002"}) {
    succeed(workspace, {"--restart", folder});
    expect_rest_of(workspace, "out.000", "out", 17);
  }
}

TEST(Restart, WorksForEveryShippedComponent) {
  for (const char* input : {"burger", "burgers3d", "diffusion", "poisson1", "wave"}) {
    SCOPED_TRACE(input);
    const Workspace workspace;
    Arguments changes{"Time/max_Timesteps=5", "DataArchiver/outputLastTimestep=true",
                      "DataArchiver/checkpoint/@timestepInterval=3"};
    if (input == std::string("burgers3d")) changes.emplace_back("Burgers3D/coefficients=tabulated");
    workspace.simulate(shipped_input(input), changes);
    succeed(workspace, {"--restart", "out"}, 2);
    succeed(workspace, {"compare", "out.000", "out.001", "--step", "5"});
  }
}

TEST(Restart, ExtendsARunThatEndedByStepsOrByTime) {
  const Workspace workspace("probe");
  succeed(workspace, {memory_input()});
  for (const char* end : {"Time/max_Timesteps=7", "Time/maxTime=1.8"}) {
    workspace.simulate(memory_input(), {end, "DataArchiver/checkpoint/@lastTimestep=true",
                                        "DataArchiver/outputLastTimestep=true"});
    const int step = steps_in(workspace, "out/checkpoints").back();
    EXPECT_EQ(steps_in(workspace, "out").back(), step);
    EXPECT_TRUE(
        mentions(succeed(workspace, {"--restart", "out"}).errors, {"at the end of the run"}));
    succeed(workspace, Arguments{"--restart", "out"} +
                           with_changes({"Time/max_Timesteps=20", "Time/maxTime=0",
                                         "DataArchiver/checkpoint/@lastTimestep=false",
                                         "DataArchiver/outputLastTimestep=false"}));
    expect_rest_of(workspace, "out.000", "out", step);
  }
}

TEST(Restart, TakesChangedRules) {
  const Workspace workspace("probe");
  workspace.simulate(memory_input(), {"Time/delt_max=0.25", "Time/clamp_time_to_output=false"});
  succeed(workspace,
          Arguments{"--restart", "out", "--checkpoint", "0"} +
              with_changes({"DataArchiver/outputInterval=2", "Time/override_restart_delt=0.5"}));
  EXPECT_EQ(workspace.outputs(), (std::map<int, double>{{7, 2.0}, {15, 4.0}}));

  const Finished again = succeed(workspace, {"--restart", "out", "--checkpoint", "0"});
  EXPECT_TRUE(mentions(again.errors, {"has acted at an earlier restart"}));
  expect_rest_of(workspace, "out.001", "out.002", 9, 5);

  EXPECT_FALSE(mentions(again.errors, {"changes act"}));

  const Finished pushed = succeed(workspace, {"--restart", "out.000", "--set", "Memory/push=1"});
  EXPECT_TRUE(mentions(pushed.errors, {"changes act from step 18 on: Memory"}));
  EXPECT_NE(table_of(workspace.read("out/total.dat"), '\t').back(),
            table_of(workspace.read("out.000/total.dat"), '\t').back());
}

TEST(Restart, RefusesWhatTheCheckpointCannotServe) {
  const Workspace workspace;
  workspace.simulate(shipped_input("poisson1"),
                     {"Time/max_Timesteps=1", "DataArchiver/checkpoint/@lastTimestep=true"});
  const Arguments before = workspace.list();
  const std::vector<std::pair<Arguments, Arguments>> cases{
      {{"--restart", "out", "--set", "Grid/Level/spacing=0.1 0.1 0.1"},
       {"its extent is [40, 50, 20], not [20, 25, 10]"}},
      {{"--restart", "out", shipped_input("burger")}, {"its component is poisson1, not burger"}},
      {{"--restart", "out", "--checkpoint", "1"}, {"no intact checkpoint number 1"}},
      {{"--restart", "out", "--report", "out/residual.dat"}, {"a run's data"}},
      {{"--restart", "elsewhere"}, {"elsewhere is not a folder"}},
      {{"--restart", "."}, {". has no checkpoint"}},
      {{shipped_input("burger"), "--checkpoint", "0"}, {"needs --restart"}}};
  for (const auto& [arguments, parts] : cases) {
    const Finished run = workspace.run(arguments);
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, parts));
  }
  EXPECT_EQ(workspace.list(), before);
}

TEST(Restart, SkipsDamagedCheckpointsBackIntoTheRunBefore) {
  const Workspace workspace("probe");
  succeed(workspace, {memory_input()});
  succeed(workspace, {"--restart", "out", "--checkpoint", "1"});
  fs::resize_file(workspace.path() / "out.001/checkpoints/step_000017.h5", 3000);
  std::string bytes = workspace.read("out.001/checkpoints/step_000013.h5");
  bytes[bytes.size() / 2] ^= 1;
  workspace.write("out.001/checkpoints/step_000013.h5", bytes);

  const Finished run = succeed(workspace, {"--restart", "out"}, 2);
  EXPECT_TRUE(
      mentions(run.errors, {"step_000017.h5: it is cut short", "step_000013.h5: its checksum"}));
  EXPECT_TRUE(mentions(run.out, {"from out.000/checkpoints/step_000009.h5"}));
  expect_rest_of(workspace, "out.000", "out.002", 9);
}

TEST(Restart, WarnsIfTheSameCommandWouldRepeatItsWork) {
  const Workspace workspace("probe");
  succeed(workspace, {memory_input()});
  EXPECT_FALSE(mentions(succeed(workspace, {"--restart", "out"}).errors, {"still leads"}));
  EXPECT_TRUE(mentions(
      succeed(workspace, {"--restart", "out", "--set", "DataArchiver/filebase=next"}).errors,
      {"still leads to the earlier run", "--restart next.000"}));
}

TEST(Restart, GoesOnWhereACopyHasPutAFolderInPlaceOfTheLink) {
  const Workspace workspace("probe");
  workspace.simulate(memory_input(), {"Time/max_Timesteps=5"});
  fs::remove(workspace.path() / "out");
  fs::rename(workspace.path() / "out.000", workspace.path() / "out");
  for (const auto& [from, to] : {std::pair("5", "9"), {"9", "13"}}) {
    const Finished run =
        succeed(workspace, {"--restart", "out", "--set", std::string("Time/max_Timesteps=") + to});
    EXPECT_TRUE(mentions(run.out, {std::string("after step ") + from}));
  }
  EXPECT_EQ(workspace.list(), (Arguments{"out", "out.000", "out.001", "out.002"}));
  EXPECT_EQ(steps_in(workspace, "out.000/checkpoints"), Steps{5});
}

TEST(Restart, TakesAColonInTheFolderAndNeedsNoFileLock) {
  const Workspace workspace("probe");
  succeed(workspace, {memory_input(), "--set", "DataArchiver/filebase=12:00/a:b"}, 2);
  const fs::path newest = workspace.path() / "12:00/a:b/checkpoints/step_000017.h5";
  const int file = open(newest.c_str(), O_RDONLY | O_CLOEXEC);  // NOLINT(*-vararg)
  ASSERT_EQ(flock(file, LOCK_EX), 0);                           // Any other lock now fails.
  succeed(workspace, {"--restart", "12:00/a:b"}, 2);
  close(file);
  expect_rest_of(workspace, "12:00/a:b.000", "12:00/a:b.001", 17);
}

TEST(Restart, TakesUintahsFlags) {
  const Workspace workspace("probe");
  const Finished first =
      succeed(workspace, {"-nthreads", "2", "-uda_suffix", "7", "-emit_taskgraphs", "-gpu",
                          "-kokkos_tile_size", "4", "4", "4", "-mpi", memory_input()});
  EXPECT_TRUE(mentions(first.out, {"2 threads"}));
  EXPECT_TRUE(
      mentions(first.errors, {"notice: -kokkos_tile_size has no effect", "-mpi has no effect"}));
  EXPECT_TRUE(mentions(workspace.read("out.007/taskgraph.dot"), {"digraph", "stir"}));
  EXPECT_TRUE(mentions(succeed(workspace, {"-validate", "-restart", "out.007"}).out,
                       {"after step 17", "is valid"}));
  const Finished second =
      succeed(workspace, {"-restart", "-t", "1", "-uda_suffix", "7", "out.007"});
  EXPECT_TRUE(mentions(second.errors, {"the suffix 7 is taken"}));
  expect_rest_of(workspace, "out.007", "out.008", 9);
  EXPECT_EQ(workspace.run({"-postProcessUda", "out.007"}).status, 2);
}

/// Never make these files anew: they stand for what users have stored.
TEST(FormatVersion1, StillOpensAndResumes) {
  const Workspace workspace("probe");
  const std::string stored = source_folder() / "tests/fixtures/version_1";
  const std::string at_the_end = "DataArchiver/checkpoint/@lastTimestep=";
  workspace.simulate(memory_input(), {"Time/max_Timesteps=3", at_the_end + "true"});
  EXPECT_TRUE(mentions(succeed(workspace, {"compare", stored, "out.000", "--common-steps"}).out,
                       {"flow: equal in 720 values"}));
  // The stored run's step 4 grew from the shortened step 3, so this one is given that size.
  const Table lines = table_of(workspace.read("out/total.dat"), '\t');
  const double fourth = 1.5 * (std::stod(lines.at(2).at(0)) - std::stod(lines.at(1).at(0)));
  succeed(workspace, Arguments{"--restart", "out"} +
                         with_changes({"Time/max_Timesteps=20", at_the_end + "false",
                                       fmt::format("Time/override_restart_delt={}", fourth)}));
  succeed(workspace,
          {"--restart", stored, "--set", "Time/max_Timesteps=20", "--set",
           "DataArchiver/outputLastTimestep=false"},
          2);
  expect_rest_of(workspace, "out.001", "out.002", 5, 3);
}

}  // namespace
}  // namespace selvage::test
