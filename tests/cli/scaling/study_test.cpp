#include <csignal>
#include <cstdlib>

#include "cli/drawing/image.hpp"
#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

Arguments as_built(Arguments files) {
  if (!inspect::has_plots) std::erase(files, "study.png");
  return files;
}

namespace fs = std::filesystem;

/// It notes each call, and writes a report with the next line of "times" in place of a run.
constexpr const char* mock_launcher = R"(#!/bin/sh
echo "$*" >>calls
seconds=$(sed -n "$(wc -l <calls)p" times)
while [ $# -gt 0 ]; do
  case $1 in
    -n) ranks=$2 ;;
    --ntasks=*) ranks=${1#*=} ;;
    --threads) threads=$2 ;;
    --report) report=$2 ;;
  esac
  shift
done
case $seconds in
  fail) exit 3 ;;
  hang) touch waiting && exec sleep 200 ;;
  warned) stopped_by=SIGUSR1 seconds=1 ;;
  alone) ranks=1 seconds=1 ;;
esac
cat >"$report" <<END
{"component": "diffusion", "backend": "Serial", "ranks": $ranks, "threads": $threads, "devices": 0,
 "cells": 1000, "patches": 8, "updates_per_step": 1000, "steps": 9, "timed_steps": 4,
 "seconds_per_step": $seconds,
 "stopped_by": "${stopped_by:-}", "output_stall_seconds_per_step": 0, "task_seconds": {},
 "ghost_seconds": {"cores": 0}}
END
)";

class Studying : public testing::Test {
 protected:
  void mock(const std::string& name, const std::string& times) const {
    here.write(name, mock_launcher);
    fs::permissions(here.path() / name, fs::perms::owner_all);
    here.write("times", times);
    here.write("calls", "");
  }
  static Arguments study(const std::string& launcher, const Arguments& options) {
    Arguments words{"scale", shipped_input("diffusion"), "--launcher", launcher};
    words.insert(words.end(), options.begin(), options.end());
    return words;
  }
  std::vector<double> column(const std::string& name, const std::string& file = "study.csv") const {
    const Table table = table_of(here.read(file), ',');
    std::vector<double> values;
    for (std::size_t row = 1; row < table.size(); ++row) {
      const auto place = std::find(table[0].begin(), table[0].end(), name) - table[0].begin();
      values.push_back(std::stod(table[row].at(place)));
    }
    return values;
  }
  std::string call(int number) const { return table_of(here.read("calls"), '\n').at(number).at(0); }

  Workspace here;
};

using Figures = std::vector<double>;

TEST_F(Studying, ComparesMediansForEachCore) {
  mock("mpirun", "8\n5\n2.5\n2\n9\n4\n2.5\n2\n7\n6\n100\n2\n");
  const Finished finished =
      here.run(study("./mpirun", {"--ranks", "4,1", "--threads", "1,2", "--repeat", "3", "-o",
                                  "study", "--", "--reuse", "off"}));
  ASSERT_EQ(finished.status, 0) << finished.errors;
  EXPECT_EQ(column("ranks"), (Figures{1, 1, 4, 4}));
  EXPECT_EQ(column("threads"), (Figures{1, 2, 1, 2}));
  EXPECT_EQ(column("seconds_per_step"), (Figures{8, 5, 2.5, 2}));
  EXPECT_EQ(column("fastest_seconds"), (Figures{7, 4, 2.5, 2}));
  EXPECT_EQ(column("slowest_seconds"), (Figures{9, 6, 100, 2}));
  EXPECT_EQ(column("speedup"), (Figures{1, 1.6, 3.2, 4}));
  EXPECT_EQ(column("efficiency"), (Figures{1, 0.8, 0.8, 0.5}));
  EXPECT_TRUE(mentions(finished.out, {"Strong scaling of diffusion, measured", "80.0%"}));
  EXPECT_TRUE(mentions(call(3), {"-n 4 --bind-to none /", "--threads 2", "--reuse off"}));
  EXPECT_EQ(here.read("study.png").starts_with("\x89PNG"), inspect::has_plots);
  EXPECT_EQ(here.list(), as_built({"calls", "mpirun", "study.csv", "study.png", "times"}));
}

TEST_F(Studying, SpeaksEachLaunchersLanguage) {
  const std::vector<std::array<std::string, 3>> cases{
      {"srun", "./srun --mpi=pmix", "--mpi=pmix --ntasks=6 --cpus-per-task=2 "},
      {"srun", "./srun -c8 -N2", "-c8 -N2 --ntasks=6 /"},
      {"mpiexec", "./mpiexec --bind-to socket", "--bind-to socket -n 6 /"},
      {"other", "./other 'a  $b;' -n {ranks} -d{threads}", "a  $b; -n 6 -d2 /"},
      {"other", "./other", "-n 6 /"}};
  for (const auto& [name, launcher, start] : cases) {
    mock(name, "1\n");
    const Finished finished = here.run(study(launcher, {"--ranks", "6", "--threads", "2"}));
    ASSERT_EQ(finished.status, 0) << finished.errors;
    EXPECT_EQ(call(0).substr(0, start.size()), start);
  }
  EXPECT_EQ(column("ranks", "scaling.004.csv"), Figures{6});
}

TEST_F(Studying, FillsNodesInTheSlurmExample) {
  mock("srun", "2\n1\n");
  const std::string command =
      "cd '" + here.path().string() + "' && PATH=$PWD:$PATH SLURM_CPUS_PER_TASK=8 " +
      "SLURM_NTASKS_PER_NODE=4 SELVAGE='" +
      fs::read_symlink("/proc/self/exe").replace_filename("selvage").string() + "' timeout 300 '" +
      (source_folder() / "tools/slurm/gpus.sbatch").string() + "' scale '" +
      shipped_input("diffusion") + "' --ranks 4,6 >/dev/null";
  ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(concurrency-mt-unsafe)
  EXPECT_TRUE(mentions(call(0), {"--cpus-per-task=8 --ntasks=4 --nodes=1 /"}));
  EXPECT_TRUE(mentions(call(1), {"--cpus-per-task=8 --ntasks=6 --nodes=2 /"}));
}

TEST_F(Studying, GrowsTheShortestAxisForWeakScaling) {
  mock("srun", "1\n1\n");
  const Finished finished = here.run(
      study("./srun", {"--weak", "--ranks", "2,24", "--set", "Grid/Level/Box/resolution=[8,16,1]",
                       "--set", "Grid/Level/Box/patches=[1,2,1]"}));
  ASSERT_EQ(finished.status, 0) << finished.errors;
  EXPECT_FALSE(mentions(call(0), {"upper"}));
  EXPECT_TRUE(
      mentions(call(1), {"upper=[6, 2, 1]", "resolution=[48, 32, 1]", "patches=[6, 4, 1]"}));
}

TEST_F(Studying, KeepsWhatItMeasuredBeforeASetback) {
  for (const auto& [setback, message] :
       {std::pair("fail", "ended with status 3"), std::pair("warned", "interrupted"),
        std::pair("alone", "started a job of 1 rank")}) {
    mock("srun", std::string("4\n2\n") + setback + "\n1\n");
    const Finished finished = here.run(study("./srun", {"--ranks", "1,2,3,4", "-o", "study"}));
    EXPECT_EQ(finished.status, 1);
    EXPECT_TRUE(mentions(finished.errors, {"run 3 of 4", message, "study.csv", "2 runs"}));
    EXPECT_EQ(column("speedup"), (Figures{1, 2}));
    EXPECT_EQ(here.list(), as_built({"calls", "srun", "study.csv", "study.png", "times"}));
  }
}

TEST_F(Studying, EndsItsRunAtASignal) {
  mock("srun", "4\nhang\n");
  Running running = here.start(study("./srun", {"--ranks", "1,2", "-o", "study"}));
  ASSERT_TRUE(running.reaches("waiting"));
  running.signal(SIGTERM);
  const Finished finished = running.wait();
  EXPECT_EQ(finished.status, 1);
  EXPECT_TRUE(mentions(finished.errors, {"interrupted", "keeps the 1 run"}));
  EXPECT_EQ(column("ranks"), Figures{1});
  EXPECT_EQ(here.list(), as_built({"calls", "srun", "study.csv", "study.png", "times", "waiting"}));
}

TEST_F(Studying, RunsUnderMpi) {
  const char* launcher = std::getenv("MPIEXEC");  // NOLINT(concurrency-mt-unsafe)
  const Finished finished =
      here.run(study(launcher != nullptr ? launcher : "mpirun",
                     {"--ranks", "1,2", "--weak", "-o", "study", "--set", "Time/max_Timesteps=8",
                      "--set", "Grid/Level/Box/resolution=[12,12,12]", "--", "--devices", "none"}));
  ASSERT_EQ(finished.status, 0) << finished.errors;
  EXPECT_EQ(column("cells"), (Figures{1728, 2 * 1728}));
  EXPECT_EQ(column("patches"), (Figures{64, 128}));
  const Figures seconds = column("seconds_per_step");
  EXPECT_DOUBLE_EQ(column("efficiency").at(1), seconds.at(0) / seconds.at(1));
  EXPECT_EQ(here.list(), as_built({"study.csv", "study.png"}));
}

TEST_F(Studying, RefusesBadArgumentsBeforeAnyRun) {
  mock("srun", "1\n");
  here.write("data.csv", "i,j,k\n");
  here.write("notes.png", "notes");
  const std::vector<std::tuple<std::string, Arguments, std::string>> cases{
      {"./srun", {}, "--ranks is required"},
      {"./srun", {"--ranks", "1,0"}, "from 1 to"},
      {"./srun", {"--ranks", "1,,2"}, "such as 1,2,4"},
      {"./srun", {"--ranks", "1", "--repeat", "0"}, "from 1 to"},
      {"./srun", {"--ranks", "2,3", "--weak"}, "multiples of 2"},
      {"./srun", {"--ranks", "1", "--set", "Grid/Level/Box/patches=[0,1,1]"}, "<patches>"},
      {"./srun", {"--ranks", "1", "-o", "data"}, "is not a study's"},
      {"./srun", {"--ranks", "1", "-o", "notes"}, "is not a PNG"},
      {"./srun", {"--ranks", "1", "-o", "absent/study"}, "no file can be written"},
      {"./srun", {"--ranks", "1", "--", "--threads", "2"}, "put it before"},
      {"./srun", {"--ranks", "1", "--", "--fast"}, "--fast"},
      {"./srun -n 4", {"--ranks", "1"}, "fixes the number of ranks"},
      {"./srun 'open", {"--ranks", "1"}, "not closed"},
      {" ", {"--ranks", "1"}, "is empty"},
      {"./absent", {"--ranks", "1"}, "cannot start ./absent"}};
  for (const auto& [launcher, options, message] : cases) {
    if (!inspect::has_plots && message == "is not a PNG") continue;
    const Finished finished = here.run(study(launcher, options));
    EXPECT_EQ(finished.status, 2) << message;
    EXPECT_TRUE(mentions(finished.errors, {message}));
  }
  EXPECT_EQ(here.read("calls"), "");
  EXPECT_EQ(here.read("data.csv"), "i,j,k\n");
  EXPECT_EQ(here.list(), (Arguments{"calls", "data.csv", "notes.png", "srun", "times"}));
}

}  // namespace
}  // namespace selvage::test
