#include "core/settings/time_rules.hpp"

#include <algorithm>

#include "core/settings/output_rules.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

TimeRules rules_with(const std::vector<std::string>& overrides) {
  Document document = document_of(
      "<initTime>0</initTime><maxTime>10</maxTime><delt_min>0</delt_min><delt_max>0</delt_max>"
      "<timestep_multiplier>1</timestep_multiplier>");
  for (const std::string& assignment : overrides) document.set(assignment);
  const TimeRules rules = read_time_rules(document.root());
  refuse_unread(document);
  return rules;
}

TEST(TimeRules, ClampsActInUintahsOrder) {
  const TimeRules rules =
      rules_with({"timestep_multiplier=0.5", "max_delt_increase=0.5", "delt_min=0.5", "delt_max=2",
                  "delt_init=0.25", "initial_delt_range=1"});
  EXPECT_EQ(rules.choose(3, 2, 0, 0).dt, 1.5);
  EXPECT_EQ(rules.choose(3, 2, 0.5, 0).dt, 0.75);
  EXPECT_EQ(rules.choose(3, 2, 0.25, 0).dt, 0.5);
  EXPECT_TRUE(rules.choose(0.1, 2, 1, 0).raised);
  EXPECT_EQ(rules.choose(30, 2, 2, 0).dt, 2);
  EXPECT_EQ(rules.choose(3, 1, 2, 0).dt, 0.25);
}

TEST(TimeRules, StepsLandOnlyWhereAsked) {
  EXPECT_EQ(rules_with({}).choose(2, 9, 0, 9.5).dt, 2);
  EXPECT_EQ(rules_with({"end_at_max_time_exactly=true"}).choose(2, 9, 0, 9.5).dt, 1);
  EXPECT_EQ(rules_with({"clamp_time_to_output=true"}).choose(2, 9, 0, 9.5).dt, 0.5);
}

TEST(TimeRules, AClampMayAskForOutput) {
  const TimeRules rules = rules_with({"delt_max=1", "delt_max/@output=true"});
  EXPECT_TRUE(rules.choose(2, 0, 0, 0).asks_for_output);
  EXPECT_FALSE(rules.choose(0.5, 0, 0, 0).asks_for_output);
}

TEST(TimeRules, TheEndIsReachedWithinRounding) {
  const auto steps = [](const std::vector<std::string>& overrides, double dt) {
    const TimeRules rules = rules_with(overrides);
    int step = 0;
    double time = 0;
    for (; !rules.finished(step, time); ++step) time += dt;
    return step;
  };
  EXPECT_EQ(steps({"maxTime=0.1"}, 0.01), 10);
  EXPECT_EQ(steps({"maxTime=0.100000001"}, 0.01), 11);
  EXPECT_EQ(steps({"maxTime=1e-21"}, 1e-22), 10);
  EXPECT_EQ(steps({"maxTime=10"}, 1e-5), 1'000'000);
  EXPECT_EQ(steps({"maxTime=1"}, 0.01), 100);
  EXPECT_EQ(steps({"maxTime=0", "max_Timesteps=7"}, 100), 7);
}

TEST(TimeRules, RefuseWhatCannotRun) {
  EXPECT_TRUE(refuses([] { rules_with({"timestep_multiplier=0"}); }, {"not positive"}));
  EXPECT_TRUE(refuses([] { rules_with({"delt_max=-1"}); }, {"negative"}));
  EXPECT_TRUE(refuses([] { rules_with({"maxTime="}); }, {"<maxTime> is missing"}));
}

OutputRules archiver(const std::string& content) {
  return read_output_rules(document_of("<filebase>f</filebase>" + content).root());
}

TEST(OutputRules, CheckpointByWallTimeUnlessToldOtherwise) {
  const std::string none = "<outputInterval>0</outputInterval>";
  EXPECT_TRUE(archiver(none).automatic_checkpoints);
  EXPECT_TRUE(archiver(none + "<checkpoint timestepInterval='9'/>").automatic_checkpoints);
  EXPECT_FALSE(archiver(none + "<checkpoint walltimeInterval='0'/>").automatic_checkpoints);
  EXPECT_FALSE(archiver(none + "<checkpoint walltimeIntervalHours='2'/>").automatic_checkpoints);
  for (const double elapsed : {0.0, 1e3, 1e6}) {
    EXPECT_LE(automatic_checkpoint_interval(elapsed, 0.1, false),
              std::clamp(elapsed, 30.0, 1800.0));
    for (const bool urgent : {false, true})
      EXPECT_GE(0.02 * automatic_checkpoint_interval(elapsed, 100, urgent), 100);
  }
}

TEST(OutputRules, RefuseWhatWouldLoseOutput) {
  const std::string every = "<outputInterval>1</outputInterval>";
  const std::map<std::string, std::string> cases{
      {"nothing is saved", every},
      {"both", every + "<outputTimestepInterval>1</outputTimestepInterval><save label='u'/>"},

      {"<frequency>", every + "<save label='u'/><onTimeStep>1</onTimeStep>"}};
  for (const auto& each : cases) EXPECT_TRUE(refuses([&] { archiver(each.second); }, {each.first}));
  EXPECT_EQ(archiver(every + "<save label='u' levels='-1' material='0,2'/>").saved.size(), 1U);
  EXPECT_EQ(archiver(every + "<save label='u' levels='0--1'/>").saved.size(), 1U);
}

}  // namespace
}  // namespace selvage::test
