#include <fmt/format.h>

#include <algorithm>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

/// Whether anything takes a field in a step in which a task of this period has not computed it.
bool is_needed_between(const Program& program, int variable, std::int64_t period) {
  const auto needs_it = [&](const Task& task) {
    return std::any_of(task.uses.begin(), task.uses.end(), [&](const Use& use) {
      return use.variable == variable && use.mode != Mode::computes &&
             (use.old || task.period % period != 0);
    });
  };
  return std::count(program.saved.begin(), program.saved.end(), variable) > 0 ||
         program.counts_work(variable) ||
         std::any_of(program.advance.tasks.begin(), program.advance.tasks.end(), needs_it);
}

/// In the steps between, the proposal would be the minimum of nothing.
void check_step_is_proposed(const Program& program, int reduction) {
  const Task* rare = nullptr;
  for (const Task& task : program.advance.tasks) {
    if (!task.writes(reduction)) continue;
    if (task.period == 1) return;
    rare = &task;
  }
  if (rare == nullptr) return;
  refuse(*rare, fmt::format("proposes the step size only every {} steps", rare->period),
         "Let a task propose it in every step");
}

}  // namespace

void check_periods(const Program& program) {
  for (const Task& task : program.initialize.tasks) {
    if (task.period == 1) continue;
    refuse(task, "has a period, but initialize runs once", "Leave out every(...)");
  }
  for (const Task& task : program.advance.tasks) {
    if (task.period < 1)
      refuse(task, fmt::format("has the period {}", task.period), "Use 1 or more");
  }
  for (const auto& [reduction, rule] : program.step_rules) {
    check_step_is_proposed(program, reduction);
  }
  for (const Task& task : program.advance.tasks) {
    for (const Use& use : task.uses) {
      const Variable& variable = program.variables[use.variable];
      if (task.period == 1 || use.mode != Mode::computes ||
          variable.kind == VariableKind::reduction ||
          !is_needed_between(program, use.variable, task.period)) {
        continue;
      }
      refuse(task,
             fmt::format("computes '{}' every {} steps, but it is needed in between", variable.name,
                         task.period),
             "Compute it in initialize, and let this task modify it");
    }
  }
}

}  // namespace selvage
