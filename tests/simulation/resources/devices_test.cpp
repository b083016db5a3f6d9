#include <nlohmann/json.hpp>

#include "scheduler/backend/backend.hpp"
#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

const Arguments few_steps{"Time/max_Timesteps=7"};

std::string several(int devices) {
  return (Backend::has_gpus() ? "logical:" : "emulated:") + std::to_string(devices);
}

nlohmann::json diffusion_report(Arguments options, int ranks = 1) {
  const Workspace workspace;
  options.insert(options.end(), {"--report", "r.json"});
  workspace.simulate(shipped_input("diffusion"), few_steps, ranks, options);
  return nlohmann::json::parse(workspace.read("r.json"));
}

TEST(Devices, StayWithinTheirCap) {
  const nlohmann::json whole = diffusion_report({"--devices", several(1)});
  EXPECT_GE(whole.at("peak_device_bytes"), whole.at("field_bytes"));
  EXPECT_EQ(whole.at("copied_bytes_per_step"), 0);

  const nlohmann::json capped =
      diffusion_report({"--devices", several(1), "--device-memory", "1MiB"});
  EXPECT_LE(capped.at("peak_device_bytes"), 1 << 20);
  EXPECT_GT(capped.at("peak_device_bytes"), 1 << 19);
  EXPECT_GT(capped.at("streamed_share"), 0.75);
  EXPECT_LT(capped.at("streamed_share"), 1);
  EXPECT_GT(capped.at("copied_bytes_per_step"), 3 << 20);
}

TEST(Devices, SetAFieldAsideForItsFileWhileTheStepsGoOn) {
  const auto run = [](const Arguments& options) {
    const Workspace workspace;
    Arguments all{"--devices", several(1), "--report", "r.json"};
    all.insert(all.end(), options.begin(), options.end());
    workspace.simulate(shipped_input("diffusion"),
                       {"Time/max_Timesteps=7",
                        "DataArchiver/outputInterval=", "DataArchiver/outputTimestepInterval=3"},
                       1, all);
    const nlohmann::json report = nlohmann::json::parse(workspace.read("r.json"));
    const double copies =
        (report.at("peak_device_bytes").get<double>() - report.at("field_bytes").get<double>()) /
        (sizeof(double) * report.at("cells").get<double>());
    return std::pair(copies, workspace.csv("temperature", {"--step", "3"}));
  };
  const auto [copies, values] = run({});
  const auto [copies_under_a_cap, values_fetched_at_once] = run({"--device-memory", "1GiB"});
  EXPECT_GE(copies, 1);
  EXPECT_LT(copies_under_a_cap, 1);
  EXPECT_TRUE(values == values_fetched_at_once);
}

TEST(Devices, ReportTheGhostsThatFollowAKernelAsGhosts) {
  const nlohmann::json report =
      diffusion_report({"--devices", several(1), "--scratchpad", "32KiB"});
  EXPECT_EQ(report.at("launches_per_step"), 2);
  EXPECT_GT(report.at("ghost_seconds").at("devices"), 0);
  EXPECT_GT(report.at("task_seconds").at("diffuse").at("devices"), 0);
}

TEST(Devices, ShareTheFieldsWithEachOtherAndTheCores) {
  const nlohmann::json report = diffusion_report({"--devices", several(3), "--host-share", "25%"});
  EXPECT_EQ(report.at("devices"), 3);
  EXPECT_EQ(report.at("host_share"), 0.25);
  EXPECT_LT(report.at("peak_device_bytes"), 3 * report.at("field_bytes").get<double>() / 4);
  EXPECT_GT(report.at("task_seconds").at("diffuse").at("cores"), 0);
  EXPECT_GT(report.at("task_seconds").at("diffuse").at("devices"), 0);
}

TEST(Devices, AMeasuredShareLeavesNoTraceOfItsTrial) {
  const auto results = [](const Arguments& options) {
    const Workspace workspace;
    workspace.simulate(shipped_input("poisson1"), few_steps, 2, options);
    return workspace.csv("phi") + workspace.read("out/residual.dat");
  };
  EXPECT_TRUE(results({"--devices", several(1), "--host-share", "auto"}) == results({}));
}

TEST(Devices, RanksMayHaveDifferentOnes) {
  const std::string input = shipped_input("poisson1");
  const auto results = [&](const std::vector<Arguments>& by_rank) {
    const Workspace workspace;
    std::vector<Arguments> commands;
    for (Arguments options : by_rank) {
      options.insert(options.end(),
                     {input, "--set", few_steps[0], "--set", "DataArchiver/filebase=out"});
      commands.push_back(options);
    }
    const Finished run = workspace.run_each(commands);
    EXPECT_EQ(run.status, 0) << run.errors;
    return workspace.csv("phi") + workspace.read("out/residual.dat");
  };
  EXPECT_TRUE(results({{"--devices", several(2), "--device-memory", "200KiB"},
                       {"--devices", "none"},
                       {"--devices", several(1), "--host-share", "auto"},
                       {}}) == results({{}}));
}

TEST(Devices, TheOpeningShowsTheMapAndHowHalosTravel) {
  const auto opening = [](const Arguments& options) {
    return Workspace().simulate(shipped_input("diffusion"), few_steps, 2, options).out;
  };
  EXPECT_TRUE(mentions(opening({"--devices", "emulated:2"}),
                       {"4 emulated devices", "rank 1: ", "emulated device 1", "policy: affinity",
                        "staged through pinned host memory"}));
  EXPECT_TRUE(mentions(opening({"--devices", "emulated:1", "--gpu-aware-mpi", "on"}),
                       {"sent from device memory"}));
}

TEST(Devices, AnOptionWithoutADeviceGetsANotice) {
  const Finished run = Workspace().simulate(
      shipped_input("diffusion"), {"Time/max_Timesteps=1", "Scheduler/device_policy=dynamic"}, 1,
      {"--devices", "none", "--device-memory", "1GiB"});
  EXPECT_TRUE(mentions(run.errors, {"policy has no effect", "--device-memory has no effect"}));
  const Finished small =
      Workspace().simulate(shipped_input("diffusion"), {}, 1,
                           {"--devices", several(1), "--host-share", "0.001", "--check"});
  EXPECT_TRUE(mentions(small.errors, {"less than half a patch"}));
}

TEST(Devices, WhatCannotWorkIsRefusedBeforeAnyOutput) {
  const std::vector<std::pair<Arguments, Arguments>> cases{
      {{"--devices", "some"}, {"--devices", "emulated:N"}},
      {{"--devices", "0,63"}, {Backend::has_gpus() ? "names GPU 63" : "no GPU backend"}},
      {{"--device-policy", "dinamic"}, {"Did you mean 'dynamic'", "round-robin"}},
      {{"--set", "Scheduler/device_policy=fastest"}, {"<device_policy> cannot be", "affinity"}},
      {{"--set", "Scheduler/host_share=2"}, {"<host_share> cannot be", "0 to 1"}},
      {{"--device-memory", "lots"}, {"--device-memory", "64MiB"}},
      {{"--gpu-aware-mpi", "maybe"}, {"auto, on or off"}},
      {{"--trace", "nowhere/t.json"}, {"--trace", "cannot be written"}},
      {{"--trace", "a.json", "--report", "./a.json"}, {"--report and --trace both name"}},
      {{"--devices", several(1), "--device-memory", "1", "--check"}, {"Raise --device-memory"}},
      {{"--devices", several(1), "--device-memory", "512"},
       {"one piece of task", "512.0 B left", "Raise --device-memory"}}};
  for (auto [arguments, words] : cases) {
    const Workspace workspace;
    arguments.push_back(shipped_input("diffusion"));
    const Finished run = workspace.run(arguments);
    EXPECT_EQ(run.status, 2) << run.errors;
    EXPECT_TRUE(mentions(run.errors, words));
    EXPECT_EQ(workspace.list(), Arguments{});
  }
}

TEST(Devices, AProgramOffersItsOwnPolicies) {
  const Workspace workspace("probe");
  const auto run = [&](const std::string& policy) {
    return workspace.run({source_folder() / "tests/programs/probe.ups", "--devices", several(2),
                          "--device-policy", policy});
  };
  const Finished good = run("last");
  EXPECT_EQ(good.status, 0) << good.errors;
  EXPECT_TRUE(mentions(good.out, {"device policy: last"}));
  EXPECT_TRUE(mentions(run("nowhere").errors, {"'nowhere'", "no device, though all are idle"}));
  EXPECT_TRUE(mentions(run("ninth").errors, {"'ninth'", "device 8", "0 to 1"}));
}

}  // namespace
}  // namespace selvage::test
