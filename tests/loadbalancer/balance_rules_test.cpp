#include "loadbalancer/balance_rules.hpp"

#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

BalanceRules balance_rules_of(const std::string& type, const std::string& tags,
                              std::size_t notices = 0) {
  const Document document = document_of("<LoadBalancer " + type + ">" + tags + "</LoadBalancer>");
  const BalanceRules rules = read_balance_rules(document.root().child("LoadBalancer"));
  refuse_unread(document);
  EXPECT_EQ(document.notices().size(), notices) << testing::PrintToString(document.notices());
  return rules;
}

TEST(BalanceRules, HaveUintahsDefaults) {
  using enum BalanceRules::Forecaster;
  const std::string interval = "<timestepInterval>25</timestepInterval>";
  const BalanceRules dynamic = balance_rules_of("type='DLB'", interval);
  EXPECT_EQ(dynamic.step_interval, 25);
  EXPECT_EQ(dynamic.forecaster, least_squares);
  EXPECT_EQ(dynamic.gain_threshold, 0.05);
  EXPECT_EQ(dynamic.order, Order::curve);
  EXPECT_EQ(balance_rules_of("type='PLB'", interval).forecaster, model);

  const BalanceRules simple = balance_rules_of("", interval, 1);
  EXPECT_EQ(simple.assignment, BalanceRules::Assignment::in_runs);
  EXPECT_FALSE(simple.is_dynamic());
  EXPECT_EQ(balance_rules_of("type='RoundRobin'", "").assignment,
            BalanceRules::Assignment::in_turn);
}

TEST(BalanceRules, ReadEachTagOrSayThatItHasNoEffect) {
  const BalanceRules memory = balance_rules_of(
      "type='DLB'",
      "<interval>0.5</interval><costAlgorithm>Memory</costAlgorithm><doSpaceCurve>false</"
      "doSpaceCurve>"
      "<profileTimeStepWindow>4</profileTimeStepWindow><gainThreshold>0.2</gainThreshold>"
      "<cellCost>2</cellCost><outputNthProc>4</outputNthProc>",
      2);
  EXPECT_EQ(memory.time_interval, 0.5);
  EXPECT_EQ(memory.step_interval, 0);
  EXPECT_EQ(memory.memory_steps, 4);
  EXPECT_EQ(memory.gain_threshold, 0.2);
  EXPECT_EQ(memory.order, Order::number);
  const BalanceRules modelled = balance_rules_of(
      "type='PLB'",
      "<patchCost>1</patchCost><cellCost>2</cellCost><extraCellCost>3</extraCellCost>");
  EXPECT_EQ((Vec3{modelled.patch_cost, modelled.cell_cost, modelled.extra_cell_cost}),
            (Vec3{1, 2, 3}));
  EXPECT_FALSE(
      balance_rules_of("type='DLB'", "<timestepInterval>0</timestepInterval>", 1).is_dynamic());
}

TEST(BalanceRules, RefuseBadValues) {
  EXPECT_TRUE(refuses([] { balance_rules_of("type='DBL'", ""); }, {"DBL", "RoundRobin"}));
  for (const auto& [tags, part] : std::map<std::string, std::string>{
           {"<timestepInterval>-1</timestepInterval>", "timestepInterval"},
           {"<gainThreshold>-0.1</gainThreshold>", "gainThreshold"},
           {"<costAlgorithm>Kalmann</costAlgorithm>", "Kalman"},
           {"<costAlgorithm>Memory</costAlgorithm><profileTimeStepWindow>0</profileTimeStepWindow>",
            "below 1"},
           {"<gainTreshold>1</gainTreshold>", "gainThreshold"}}) {
    EXPECT_TRUE(refuses([&given = tags] { balance_rules_of("type='DLB'", given); }, {part}));
  }
}

}  // namespace
}  // namespace selvage::test
