// Finds the diagnostics: the tasks whose results only the input's saves and the reports take.
#include <algorithm>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

using TaskMarks = std::vector<bool>;

/// The tasks that are marked already, and all that they and the `live` variables depend on.
TaskMarks with_producers(const Phase& phase, std::set<int> live, TaskMarks marks) {
  for (bool has_grown = true; has_grown;) {
    const std::size_t before = live.size();
    for (std::size_t index = marks.size(); index-- > 0;) {
      const Task& task = phase.tasks[index];
      if (!marks[index] && !is_needed(task, live)) continue;
      marks[index] = true;
      for (const Use& use : task.uses) {
        if (use.mode != Mode::computes) live.insert(use.variable);
      }
      for (const Loop& loop : phase.loops) {
        if (loop.holds(task.segment)) live.insert(loop.reductions.begin(), loop.reductions.end());
      }
    }
    has_grown = !phase.loops.empty() && live.size() > before;
  }
  return marks;
}

/// It may reject the step, or gather a replica that later tasks read too.
bool is_never_skipped(const Phase& phase, const Loop& loop) {
  return loop.ending.redo ||
         std::any_of(phase.tasks.begin(), phase.tasks.end(), [&](const Task& task) {
           return loop.holds(task.segment) &&
                  std::any_of(task.uses.begin(), task.uses.end(), std::mem_fn(&Use::whole));
         });
}

std::set<int> needed_in_every_step(const Program& program) {
  std::set<int> live = state_of(program);
  for (const auto& [level, counter] : program.work_counters) live.insert(counter);
  for (const ParticleSet& set : program.particles) live.insert(set.fates);
  for (const StepCheck& check : program.advance.checks) {
    live.insert(check.reductions.begin(), check.reductions.end());
  }
  for (const Loop& loop : program.advance.loops) {
    if (!loop.has_one_pass && is_never_skipped(program.advance, loop))
      live.insert(loop.reductions.front());
  }
  return live;
}

std::set<int> with_saved(const Program& program, std::set<int> live, Saves saves) {
  for (const int saved : program.saved) {
    const bool is_reduction = program.variables[saved].kind == VariableKind::reduction;
    if (is_reduction ? saves.reductions : saves.fields) live.insert(saved);
  }
  for (const StepCheck& report : program.reports) {
    if (saves.reports) live.insert(report.reductions.begin(), report.reductions.end());
  }
  return live;
}

/// A step that `stop_if` makes the last would have to be taken again, and a report is not worth the
/// backups for that.
bool can_defer_reports(const Program& program) {
  return !program.reports.empty() &&
         (may_undo_steps(program) ||
          std::ranges::count(program.advance.checks, CheckAction::stop, &StepCheck::action) == 0);
}

}  // namespace

void mark_diagnostics(Program& program, Saves rare) {
  rare.reports = can_defer_reports(program);
  if (!rare.any()) return;
  Phase& phase = program.advance;
  const std::set<int> always = with_saved(program, needed_in_every_step(program), ~rare);
  // What leads to nothing at all, such as a loop that only tests, still needs its inputs.
  TaskMarks unused =
      with_producers(phase, with_saved(program, always, rare), TaskMarks(phase.tasks.size()));
  unused.flip();
  const auto needed_for = [&](Saves saves) {
    return with_producers(phase, with_saved(program, always, saves), unused);
  };
  const TaskMarks in_every_step = needed_for({});
  const TaskMarks for_fields = needed_for({.fields = true});
  const TaskMarks for_reductions = needed_for({.reductions = true});
  const TaskMarks for_reports = needed_for({.reports = true});
  for (std::size_t index = 0; index < phase.tasks.size(); ++index) {
    if (in_every_step[index]) continue;
    phase.tasks[index].serves = {for_fields[index], for_reductions[index], for_reports[index]};
    program.diagnostics = program.diagnostics | phase.tasks[index].serves;
  }
  for (Loop& loop : phase.loops) {
    loop.serves = phase.served_by([&](const Task& task) { return loop.holds(task.segment); });
  }
}

Saves Phase::served_by(const std::function<bool(const Task&)>& counts) const {
  Saves served;
  for (const Task& task : tasks) {
    if (!counts(task)) continue;
    if (!task.serves.any()) return {};
    served = served | task.serves;
  }
  return served;
}

}  // namespace selvage
