#include <nlohmann/json.hpp>

#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

TEST(CommandLine, EveryShippedInputRunsWithoutComplaint) {
  int inputs = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "inputs")) {
    if (entry.path().extension() != ".ups") continue;
    const bool is_gridless = !mentions(contents_of(entry.path()), {"<Grid"});
    if (entry.path().stem() == "dense" || is_gridless) {
      if (mentions(Workspace().run({entry.path(), "--check"}).errors, {"without BLAS"})) continue;
    }
    const std::string steps = is_gridless ? "1" : "2";
    const Finished run = Workspace().simulate(entry.path(), {"Time/max_Timesteps=" + steps});
    EXPECT_EQ(run.errors, "");
    EXPECT_TRUE(mentions(run.out, {"1 rank", "thread", "GPU", "left", "done: " + steps + " step"}));
    EXPECT_EQ(static_cast<bool>(mentions(run.out, {"patch", "block"})), !is_gridless);
    ++inputs;
  }
  EXPECT_GE(inputs, 5);
}

TEST(CommandLine, CheckCompilesAndWritesOnlyWhatIsAsked) {
  const Workspace workspace;
  const Finished run =
      workspace.simulate(shipped_input("wave"), {}, 1, {"--check", "--graph", "g.dot"});
  EXPECT_TRUE(mentions(run.out, {"is valid"}));
  EXPECT_EQ(workspace.list(), Arguments{"g.dot"});
  EXPECT_TRUE(mentions(workspace.read("g.dot"), {"digraph", "stage 4"}));
}

TEST(CommandLine, ASettingWithoutEffectGetsOneLine) {
  const Finished run =
      Workspace().simulate(shipped_input("wave"), {"Time/override_restart_delt=1"}, 2, {"--check"});
  // An MPI may print notices of its own.
  EXPECT_EQ(run.errors.find("selvage:"), run.errors.rfind("selvage:"));
  EXPECT_TRUE(mentions(run.errors, {"notice", "<override_restart_delt> has no effect"}));
}

TEST(CommandLine, LaunchesAndMessagesDoNotGrowWithThePatches) {
  const Workspace workspace;
  const auto report = [&](const std::string& patches) {
    workspace.simulate(shipped_input("diffusion"),
                       {"Grid/Level/Box/patches=" + patches, "Time/max_Timesteps=9"}, 2,
                       {"--report", "r.json", "--threads", "1"});
    return nlohmann::json::parse(workspace.read("r.json"));
  };
  const nlohmann::json few = report("2 2 2");
  const nlohmann::json many = report("32 32 64");
  EXPECT_EQ(many.at("patches"), 65536);
  EXPECT_EQ(many.at("steps"), 9);
  EXPECT_EQ(many.at("timed_steps"), 4);
  EXPECT_EQ(many.at("messages_per_step"), 1);
  EXPECT_EQ(many.at("launches_per_step"), few.at("launches_per_step"));
  for (const char* key :
       {"seconds_per_step", "compile_seconds", "peak_rss_bytes", "launches_per_step"}) {
    EXPECT_GT(many.at(key), 0) << key;
  }
}

TEST(CommandLine, TheCoresGiveWhatTheDevicesDo) {
  const Workspace workspace;
  const auto results = [&](const std::string& devices) {
    const Finished run = workspace.simulate(shipped_input("poisson1"), {"Time/max_Timesteps=100"},
                                            1, {"--devices", devices});
    EXPECT_TRUE(devices == "all" || mentions(run.out, {"no GPU"}));
    return workspace.csv("phi") + workspace.read("out/residual.dat");
  };
  EXPECT_TRUE(results("none") == results("all"));
}

// Runs side by side would share that folder, and fail now and then.
TEST(CommandLine, ARunWithoutALauncherNeedsNoFolderOfMpi) {
  const Workspace workspace;
  workspace.write(workspace.mpi_folder(), "a file in its way");
  const Finished run = workspace.simulate(shipped_input("diffusion"), {"Time/max_Timesteps=1"});
  EXPECT_EQ(run.errors, "");
}

TEST(CommandLine, HelpAndVersionSucceed) {
  const Workspace workspace;
  EXPECT_TRUE(mentions(workspace.run({"--help"}).out, {"--threads", "extract"}));
  EXPECT_EQ(workspace.run({"--version"}).status, 0);
  EXPECT_EQ(workspace.run({}).status, 2);
}

}  // namespace
}  // namespace selvage::test
