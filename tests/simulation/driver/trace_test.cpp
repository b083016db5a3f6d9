#include <nlohmann/json.hpp>

#include <set>

#include "scheduler/backend/backend.hpp"
#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

TEST(Trace, HoldsEveryRanksWorkOnLanesWhereNothingOverlaps) {
  const Workspace workspace;
  workspace.simulate(shipped_input("burgers3d"), {"Time/max_Timesteps=7"}, 2,
                     {"--devices", two_devices(), "--host-share", "0.25", "--trace", "t.json"});
  const nlohmann::json trace = nlohmann::json::parse(workspace.read("t.json"));
  std::map<int, std::set<std::string>> categories;  // by rank
  std::map<int, std::set<int>> kernel_steps;
  std::set<std::pair<int, int>> named;
  std::map<std::pair<int, int>, std::map<double, double>> lanes;  // ends, by start
  for (const nlohmann::json& event : trace.at("traceEvents")) {
    const std::pair<int, int> lane(event.at("pid"), event.at("tid"));
    if (event.at("ph") == "M") {
      named.insert(lane);
      continue;
    }
    ASSERT_TRUE(named.contains(lane));
    categories[lane.first].insert(event.at("cat"));
    if (event.at("cat") == "kernel")
      kernel_steps[lane.first].insert(event.at("args").at("step").get<int>());
    lanes[lane][event.at("ts")] = event.at("ts").get<double>() + event.at("dur").get<double>();
  }
  for (const int rank : {0, 1}) {
    EXPECT_EQ(categories[rank], (std::set<std::string>{"copy", "ghosts", "idle", "kernel",
                                                       "message", "output", "task"}));
    EXPECT_EQ(kernel_steps[rank], (std::set{0, 1, 2, 3, 4, 5, 6, 7}));
  }
  for (const auto& [lane, spans] : lanes) {
    double free_from = spans.begin()->first;
    for (const auto& [begin, end] : spans) {
      EXPECT_GE(begin + 1e-4, free_from);
      free_from = end;
    }
  }
}

TEST(Summary, SaysWhereTheTimeWent) {
  const Workspace workspace;
  const Finished run = workspace.simulate(shipped_input("diffusion"),
                                          {"Time/max_Timesteps=9", "Grid/Level/Box/patches=1 1 1"},
                                          2, {"--report", "r.json"});
  EXPECT_TRUE(mentions(run.out, {"task 'diffuse': ", "waiting: ", "overlap: ", "imbalance: 2.00"}));
  const nlohmann::json report = nlohmann::json::parse(workspace.read("r.json"));
  EXPECT_EQ(report.at("imbalance"), 2) << "one of the two ranks has no patch";
  EXPECT_GT(report.at(Backend::has_gpus() ? "devices_waiting" : "cores_waiting"), 0.25);
  EXPECT_TRUE(report.at("overlap").is_null());
}

}  // namespace
}  // namespace selvage::test
