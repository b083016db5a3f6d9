// The conditions on which a step is rejected or the run ends, and what a redone step needs.
#include <fmt/format.h>

#include <algorithm>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

void check_redo_rule(const RedoRule& rule, bool is_initial, const std::string& user) {
  const auto refuse_rule = [&](std::string_view cause, std::string_view remedy) {
    throw DeclarationError(fmt::format("{} {}. {}.", user, cause, remedy));
  };
  if (is_initial) refuse_rule("would redo step 0, which has no size", "Declare it in advance");
  if (!(rule.factor > 0) || rule.factor >= 1) {
    refuse_rule(fmt::format("scales the step by {}", rule.factor), "Use a factor between 0 and 1");
  }
  if (rule.most_redos < 1) {
    refuse_rule(fmt::format("allows {} redos", rule.most_redos), "Allow 1 or more");
  }
}

void settle_check(const Program& program, const Phase& phase, StepCheck& check) {
  const bool is_initial = &phase == &program.initialize;
  if (check.action == CheckAction::redo) check_redo_rule(check.redo, is_initial, check.call());
  const bool is_report = check.action == CheckAction::report;
  if (is_report && is_initial)
    throw DeclarationError("a report is declared in initialize. Declare it in advance.");
  for (const int reduction : check.reductions) {
    std::set<std::int64_t> periods;
    for (const Task& task : phase.tasks) {
      if (!task.writes(reduction)) continue;
      periods.insert(task.period);
      check.last_segment = std::max(check.last_segment, task.segment);
    }
    for (const Loop& loop : phase.loops) {
      if (loop.combined_results.contains(reduction))
        check.last_segment = std::max(check.last_segment, loop.last_segment);
    }
    if (!periods.empty()) {
      check.periods.push_back(std::move(periods));
    } else if (reduction == check.reductions.front() || !program.initialize.computes(reduction)) {
      throw DeclarationError(fmt::format("{} {} '{}', which {} does not compute. Compute it there.",
                                         check.call(), is_report ? "takes" : "tests",
                                         program.variables[reduction].name,
                                         is_initial ? "initialize" : "advance"));
    }
  }
}

}  // namespace

bool may_undo_steps(const Program& program) {
  const Phase& phase = program.advance;
  const auto undoes = [&](const StepCheck& check) {
    // A step that turns out to be the last is taken again, with the diagnostics that it skipped.
    return check.action == CheckAction::redo ||
           (check.action == CheckAction::stop && program.diagnostics.any());
  };
  return std::any_of(phase.checks.begin(), phase.checks.end(), undoes) ||
         std::any_of(phase.loops.begin(), phase.loops.end(),
                     [](const Loop& loop) { return loop.ending.redo.has_value(); });
}

bool StepCheck::applies_in(std::int64_t step) const {
  const auto is_due_now = [&](std::int64_t period) { return is_due(period, step); };
  return std::all_of(periods.begin(), periods.end(), [&](const std::set<std::int64_t>& of_one) {
    return std::any_of(of_one.begin(), of_one.end(), is_due_now);
  });
}

void settle_checks(Program& program) {
  for (Phase* phase : {&program.initialize, &program.advance}) {
    for (StepCheck& check : phase->checks) settle_check(program, *phase, check);
    for (const Loop& loop : phase->loops) {
      if (!loop.ending.redo) continue;
      check_redo_rule(*loop.ending.redo, phase == &program.initialize,
                      fmt::format("loop '{}'", loop.name));
    }
  }
  for (StepCheck& report : program.reports) settle_check(program, program.advance, report);
}

void assign_backups(Program& program) {
  program.may_undo_steps = may_undo_steps(program);
  if (!program.may_undo_steps) return;
  std::map<int, std::set<std::int64_t>> overwritten;  // the writers' periods, by variable
  for (const Task& task : program.advance.tasks) {
    // Each step fills such ghosts before it reads them.
    if (task.interface.kind == CoarseFineInterface::Kind::ghosts) continue;
    for (const Use& use : task.uses) {
      if (use.writes() && program.looks_back(use)) overwritten[use.variable].insert(task.period);
    }
  }
  for (const auto& [index, periods] : overwritten) {
    const Variable& variable = program.variables[index];
    Program::Backup& backup = program.backups.emplace_back(Program::Backup{index, -1, periods});
    if (variable.kind == VariableKind::particle) continue;
    backup.slot = static_cast<int>(program.slots.size());
    Slot copy = program.slots[variable.slot];
    copy.name = "backup of " + variable.name;
    program.slots.push_back(std::move(copy));
  }
}

}  // namespace selvage
