#include <fmt/format.h>

#include <algorithm>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

/// Whether anything takes a variable in a step in which a task of this period has not computed it.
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

/// A step skips the loop as a whole, with its gathers and the completion of its reductions.
void check_task_of_rare_loop(const Program& program, const Loop& loop, const Task& task) {
  if (task.period != loop.period) {
    refuse(task,
           fmt::format("has the period {}, but is in a loop with tasks of the period {}",
                       task.period, loop.period),
           fmt::format("Give all tasks of '{}' the same every(...)", loop.name));
  }
  for (const Use& use : task.uses) {
    const Variable& variable = program.variables[use.variable];
    if (use.whole) {
      refuse(task, fmt::format("reads the whole of '{}' in a loop that skips steps", variable.name),
             "Read it before the loop");
    }
    const auto ends_by_it = [&](const Loop& other) {
      return other.period % loop.period != 0 &&
             std::ranges::count(other.reductions, use.variable) > 0;
    };
    if (variable.kind == VariableKind::reduction && use.writes() &&
        (is_needed_between(program, use.variable, loop.period) ||
         std::ranges::any_of(program.advance.loops, ends_by_it))) {
      refuse(task,
             fmt::format("computes '{}' in a loop that skips steps, but it is needed in between",
                         variable.name),
             "Let a task after the loop, with the same period, pass it on to another reduction");
    }
  }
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
    for (const Loop& loop : program.advance.loops) {
      if (loop.period > 1 && loop.holds(task.segment)) check_task_of_rare_loop(program, loop, task);
    }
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
