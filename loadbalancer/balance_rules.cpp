#include "loadbalancer/balance_rules.hpp"

#include "core/input/refusal.hpp"

namespace selvage {
namespace {

using Assignment = BalanceRules::Assignment;
using Forecaster = BalanceRules::Forecaster;
using Tags = std::initializer_list<std::string_view>;

void ignore_all(const Input& block, Tags tags, std::string_view reason) {
  for (const std::string_view tag : tags) block.ignore(tag, reason);
}

void ignore_costs(const Input& block, std::string_view reason) {
  ignore_all(block,
             {"costAlgorithm", "gainThreshold", "doSpaceCurve", "profileTimeStepWindow",
              "patchCost", "cellCost", "extraCellCost"},
             reason);
}

void read_intervals(const Input& block, BalanceRules& rules) {
  constexpr std::int64_t usual_steps = 10;
  rules.time_interval = block.non_negative<double>("interval", 0);
  rules.step_interval = block.non_negative<std::int64_t>(
      "timestepInterval", block.find_child("interval") ? 0 : usual_steps);
  if (!rules.is_dynamic()) block.notice("the interval is 0, so the first partition stays");
}

void read_forecaster(const Input& block, bool is_modelled, BalanceRules& rules) {
  const std::string name = block.choice("costAlgorithm", {"Model", "ModelLS", "Memory", "Kalman"},
                                        is_modelled ? "Model" : "ModelLS");
  rules.forecaster = name == "Kalman" ? Forecaster::kalman : Forecaster::least_squares;
  if (name == "Memory") {
    rules.forecaster = Forecaster::memory;
    rules.memory_steps = block.get("profileTimeStepWindow", rules.memory_steps);
    if (rules.memory_steps < 1) {
      refuse_value(block.child("profileTimeStepWindow"), "<profileTimeStepWindow> is below 1",
                   "Give the number of steps to remember");
    }
  } else {
    block.ignore("profileTimeStepWindow", "only the cost algorithm Memory has one");
  }
  if (name == "Model") {
    rules.forecaster = Forecaster::model;
    rules.patch_cost = block.non_negative<double>("patchCost", rules.patch_cost);
    rules.cell_cost = block.non_negative<double>("cellCost", rules.cell_cost);
    rules.extra_cell_cost = block.non_negative<double>("extraCellCost", rules.extra_cell_cost);
  } else {
    ignore_all(block, {"patchCost", "cellCost", "extraCellCost"},
               "costs are measured, unless <costAlgorithm> is Model");
  }
}

}  // namespace

BalanceRules read_balance_rules(const Input& block) {
  BalanceRules rules;
  const std::string type =
      block.choice("@type", {"Simple", "SimpleLoadBalancer", "RoundRobin", "DLB", "PLB"}, "Simple");
  block.find<bool>("hasParticles");
  rules.particle_cost = block.non_negative<double>("particleCost", rules.particle_cost);
  ignore_all(block, {"zoltanAlgorithm", "zoltanIMBTol"}, "Selvage does not use Zoltan");
  block.ignore("levelIndependent", "each level is balanced on its own");
  block.ignore("outputNthProc", "all ranks write to one file");
  if (type != "DLB" && type != "PLB") {
    rules.assignment = type == "RoundRobin" ? Assignment::in_turn : Assignment::in_runs;
    const std::string reason = type + " assigns the patches once, by their numbers";
    ignore_all(block, {"timestepInterval", "interval", "dynamicAlgorithm"}, reason);
    ignore_costs(block, reason);
    return rules;
  }
  read_intervals(block, rules);
  if (block.choice("dynamicAlgorithm",
                   {"patchFactor", "patchFactorParticles", "particle3", "random"},
                   "patchFactor") == "random") {
    rules.assignment = Assignment::at_random;
    ignore_costs(block, "patches are assigned at random");
    return rules;
  }
  rules.order = block.get("doSpaceCurve", true) ? Order::curve : Order::number;
  rules.gain_threshold = block.non_negative<double>("gainThreshold", rules.gain_threshold);
  read_forecaster(block, type == "PLB", rules);
  return rules;
}

void notice_particles(const Input& block, const BalanceRules& rules, bool has_particles) {
  if (!has_particles) {
    ignore_all(block, {"hasParticles", "particleCost"}, "there are no particles");
    return;
  }
  if (!block.get("hasParticles", true)) block.ignore("hasParticles", "particles always count");
  if (rules.forecaster != Forecaster::model)
    block.ignore("particleCost", "only the cost algorithm Model has one");
}

void notice_weights(const Input& block, const BalanceRules& rules) {
  constexpr std::string_view reason = "the component gives its own weights";
  if (rules.forecaster == Forecaster::none) {
    block.notice("these rules assign patches to ranks without the component's weights");
  } else if (rules.forecaster == Forecaster::model) {
    ignore_all(block, {"patchCost", "cellCost", "extraCellCost"}, reason);
  } else {
    block.ignore("costAlgorithm", reason);
    if (rules.forecaster == Forecaster::memory) block.ignore("profileTimeStepWindow", reason);
  }
}

}  // namespace selvage
