#include <fmt/format.h>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

/// A line has no ghosts to interpolate, and no counterpart to fill new blocks from.
void check_lines(const Program& program, const Phase& phase, const Task& task) {
  for (const Use& use : task.uses) {
    const Variable& line = program.variables[use.variable];
    if (line.kind != VariableKind::line || phase.computes(use.variable) ||
        !program.levels->rules().regridder || program.levels->covers_domain(line.level)) {
      continue;
    }
    refuse(task, fmt::format("takes the line '{}' from before a regrid", line.plain_name()),
           "Compute it in each step");
  }
}

void check_flagging(const Program& program, const Task& task) {
  if (std::count(program.flags.begin(), program.flags.end(), task.uses.front().variable) > 1) {
    refuse(task, "is declared twice for one level", "Join the two tests in one functor");
  }
  for (auto use = task.uses.begin() + 1; use != task.uses.end(); ++use) {
    const std::string& name = program.variables[use->variable].name;
    if (use->writes() || use->old || use->whole || use->previous) {
      refuse(task, fmt::format("does more than read '{}'", name),
             "Use reads(...) alone, without old or whole");
    }
    if (!program.initialize.computes(use->variable)) {
      refuse(task, fmt::format("reads '{}', which no task computes for step 0", name),
             "Compute it in initialize");
    }
  }
}

/// A flux is evaluated again once the level has taken its step.
void check_flux(const Program& program, const Task& reader) {
  const auto is_changed = [&](int variable) {
    const std::vector<Task>& tasks = program.advance.tasks;
    return std::any_of(tasks.begin(), tasks.end(),
                       [&](const Task& task) { return task.writes(variable); });
  };
  const int field = program.fluxes[reader.flux].field;
  if (!is_changed(field)) {
    refuse(reader, "belongs to a field that advance does not write", "Leave out conserve(...)");
  }
  for (const Use& use : reader.uses) {
    const std::string& name = program.variables[use.variable].name;
    if (use.writes() || use.whole || use.is_across_levels) {
      refuse(reader, fmt::format("does more than read '{}' on its own level", name),
             "Use reads(...) alone");
    }
    if (use.old ? is_changed(use.variable) && !program.advance.computes(use.variable)
                : use.variable == field) {
      refuse(reader, fmt::format("reads values of '{}' that the step replaces", name),
             "Compute that field anew in each step, and read old(...) of it");
    }
  }
}

}  // namespace

void check_refined_tasks(const Program& program) {
  for (const Phase* phase : program.phases()) {
    for (const Task& task : phase->tasks) {
      check_lines(program, *phase, task);
      if (phase == &program.flagging) check_flagging(program, task);
      if (task.flux >= 0) check_flux(program, task);
    }
  }
}

}  // namespace selvage
