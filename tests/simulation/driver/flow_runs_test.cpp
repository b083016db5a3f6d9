#include <nlohmann/json.hpp>

#include <set>

#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

Arguments relay_with(const Workspace& workspace, const std::string& fault, Arguments options) {
  workspace.write("relay.ups", R"(<Uintah_specification>
    <SimulationComponent type="relay"/> <Relay><fault>)" +
                                   fault + R"(</fault></Relay>
    <Time> <initTime>0</initTime> <maxTime>3</maxTime> <delt_min>0</delt_min> <delt_max>1</delt_max>
           <timestep_multiplier>1</timestep_multiplier> </Time>
    <DataArchiver> <filebase>out</filebase> <outputTimestepInterval>1</outputTimestepInterval>
                   <save label="count"/> </DataArchiver>
    <Grid><Level><Box> <lower>[0,0,0]</lower> <upper>[1,1,1]</upper>
                       <resolution>[1,1,1]</resolution> </Box></Level></Grid>
  </Uintah_specification>)");
  options.insert(options.begin(), "relay.ups");
  return options;
}

TEST(FlowRuns, ShowTheirTasksInTheSummaryTheReportAndTheTrace) {
  const Workspace workspace("probe");
  const Arguments options{"--devices", "emulated:1", "--trace", "t.json", "--report", "r.json"};
  const Finished run = workspace.run(relay_with(workspace, "none", options), 2);
  ASSERT_EQ(run.status, 0) << run.errors;
  EXPECT_EQ(workspace.reduction("count").back(), 2);
  EXPECT_TRUE(mentions(run.out, {"task 'relay': ", "task 'raise': ", "task 'look': "}));

  const nlohmann::json report = nlohmann::json::parse(workspace.read("r.json"));
  EXPECT_EQ(report.at("inserted_tasks"), 3 * 6);
  EXPECT_EQ(report.at("inserted_device_tasks"), 3 * 2);
  EXPECT_EQ(report.at("flow_messages"), 3 * 2);
  EXPECT_EQ(report.at("flow_fetched_bytes"), sizeof(int) * 3 * 2);
  EXPECT_EQ(report.at("flow_stored_bytes"), 0);

  const nlohmann::json trace = nlohmann::json::parse(workspace.read("t.json"));
  std::multiset<std::string> spans;
  for (const nlohmann::json& event : trace.at("traceEvents")) {
    if (event.at("ph") != "X" || event.at("pid") != 1) continue;
    spans.insert(event.at("cat").get<std::string>() + ": " + event.at("name").get<std::string>());
  }
  for (const char* span : {"task: raise", "kernel: look", "copy: fetch", "message: send to rank 0",
                           "message: receive from rank 0"}) {
    EXPECT_EQ(spans.count(span), 3) << span;
  }
}

TEST(FlowRuns, EndOnAllRanksWhenATaskThrows) {
  const Workspace workspace("probe");
  const Finished run = workspace.run(relay_with(workspace, "throw", {}), 3);
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(run.errors,
                       {"task 'relay': inserted task 'raise' of 'baton' on rank 2: dropped it"}));
}

TEST(FlowRuns, SayWhatTheyWaitForInAStall) {
  const Workspace workspace("probe");
  Running run = workspace.start(relay_with(workspace, "stall", {"--stall-seconds", "0.2"}), 2);
  EXPECT_TRUE(run.reaches([&] {
    return mentions(run.errors_so_far(),
                    {"inserted task 'raise' in step 1", "'baton' from rank 1 in step 1"});
  })) << run.errors_so_far();
  workspace.write("go on", "");
  EXPECT_EQ(run.wait().status, 0);
}

}  // namespace
}  // namespace selvage::test
