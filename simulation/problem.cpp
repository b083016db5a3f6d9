#include "problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "text.hpp"

namespace selvage {
namespace {

ComponentType read_type(const Input& root, const std::vector<ComponentType>& components) {
  const Input element = root.child("SimulationComponent").child("@type");
  const auto name = element.value<std::string>();
  std::vector<std::string> names;
  for (const ComponentType& type : components) {
    if (lower_case(type.name) != lower_case(name)) {
      names.push_back(type.name);
      continue;
    }
    for (const Input& refinement : root.children("AMR")) {
      refinement.fail("mesh refinement (<AMR>) is not supported", "Remove the block");
    }
    return type;
  }
  element.fail(fmt::format("the component '{}' is not supported", name),
               fmt::format("{}Use one of: {}", suggestion(name, names), fmt::join(names, ", ")));
}

}  // namespace

Problem::Problem(Document input, const std::vector<ComponentType>& components, int ranks)
    : document_(std::move(input)),
      type_(read_type(document_.root(), components)),
      time_(read_time_rules(document_.root().child("Time"))),
      output_(read_output_rules(document_.root().child("DataArchiver"))),
      level_(read_level(document_.root().child("Grid"), ranks)),
      conditions_(document_.root().child("Grid"), level_),
      component_(type_.make(document_.block(type_.block))),
      declarations_(
          level_, conditions_, [this](Tasks& tasks) { component_->initialize(tasks); },
          [this](Tasks& tasks) { component_->advance(tasks); }),
      program_(analyse(declarations_, saved_names())) {
  conditions_.notice_unused();
  accept_blocks_without_effect();
  document_.refuse_unread();
  check_step_size();
}

std::vector<std::string> Problem::saved_names() const {
  const std::vector<std::string> known = declarations_.savable();
  std::vector<std::string> names;
  for (const auto& [label, element] : output_.saved) {
    if (std::find(known.begin(), known.end(), label) == known.end()) {
      element.fail(
          fmt::format("{} computes no '{}'", type_.name, label),
          fmt::format("{}It can save: {}", suggestion(label, known), fmt::join(known, ", ")));
    }
    if (output_.outputs.enabled()) names.push_back(label);
  }
  return names;
}

void Problem::check_step_size() const {
  if (program_.step_reduction) return;
  const double proposal = program_.constant_step.value_or(std::numeric_limits<double>::infinity());
  // The clamps at the start and the end of the run do not help in between.
  TimeRules lasting = time_;
  lasting.initial = {};
  lasting.end_exactly = false;
  const double dt = lasting.choose(proposal, time_.start, 0, 0).dt;
  const Input time = document_.root().child("Time");
  if (std::isinf(dt)) {
    time.child("delt_max")
        .fail(type_.name + " proposes no step size, and <delt_max> is 0",
              "Set <delt_max> to the step size");
  }
  if (!(dt > 0)) {
    time.child("delt_min")
        .fail(fmt::format("{} proposes a step of {}, and <delt_min> does not raise it", type_.name,
                          proposal),
              "Give a positive step size");
  }
  if (time_.start + dt == time_.start) {
    time.child("initTime")
        .fail(fmt::format("a step of {} is lost in rounding at this time", dt),
              "Start nearer to 0, or take larger steps");
  }
  if (dt > declarations_.stable_step()) {
    time.notice(fmt::format("the step is {:g}, but {} is stable only up to {:g}", dt, type_.name,
                            declarations_.stable_step()));
  }
}

void Problem::accept_blocks_without_effect() {
  document_.skip("Meta");
  const auto accept = [&](std::string_view block, std::string_view reason) {
    if (document_.has_unread(block)) document_.root().ignore(block, reason);
  };
  accept("LoadBalancer", "patches go to ranks along a Hilbert curve");
  for (const char* block :
       {"PhysicalConstants", "MaterialProperties", "Solver", "DataAnalysis", "SimulationController",
        "Poisson", "Burger", "Wave", "Diffusion", "Burgers3D"}) {
    accept(block, type_.name + " does not read it");
  }
}

}  // namespace selvage
