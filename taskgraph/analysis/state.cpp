#include <set>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

/// By variable.
std::map<int, BoxSet> all_computed_points(const Phase& phase) {
  std::map<int, BoxSet> points;
  for (const Task& task : phase.tasks) {
    for (const Use& use : task.uses) {
      if (use.mode == Mode::computes) points[use.variable] |= task.region;
    }
  }
  return points;
}

}  // namespace

BoxSet computed_points(const Phase& phase, int variable) {
  BoxSet points;
  for (const Task& task : phase.tasks) {
    if (task.has_use(variable, Mode::computes)) points |= task.region;
  }
  return points.coalesce();
}

std::set<int> carried_variables(const Program& program) {
  const std::map<int, BoxSet> computed = all_computed_points(program.advance);
  std::set<int> carried;
  for (const Task& task : program.advance.tasks) {
    for (const Use& use : task.uses) {
      if (use.old || !computed.contains(use.variable)) carried.insert(use.variable);
    }
  }
  return carried;
}

std::set<int> state_of(const Program& program) {
  std::set<int> state = program.read_between_steps();
  state.merge(carried_variables(program));
  for (const int saved : program.saved) {
    if (!program.advance.computes(saved)) state.insert(saved);
  }
  for (const auto& [reduction, rule] : program.step_rules) state.insert(reduction);
  // So that a run which has stopped does not go on when it is resumed unchanged.
  for (const Phase* phase : {&program.initialize, &program.advance}) {
    for (const StepCheck& check : phase->checks) {
      for (const int reduction : check.reductions) {
        const bool lasts = check.action == CheckAction::stop || !phase->computes(reduction);
        if (lasts) state.insert(reduction);
      }
    }
  }
  for (const StepCheck& report : program.reports) {
    for (const int reduction : report.reductions) {
      if (!program.advance.computes(reduction)) state.insert(reduction);
    }
  }
  for (const ParticleSet& set : program.particles) {
    state.insert({set.position, set.id});
    for (const int derived : {set.fates, set.bins}) state.erase(derived);
  }
  return state;
}

void find_state(Program& program) {
  const std::set<int> state = state_of(program);
  program.state.assign(state.begin(), state.end());

  std::map<int, BoxSet> initial = all_computed_points(program.initialize);
  std::map<int, BoxSet> stepped = all_computed_points(program.advance);
  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    BoxSet& later = stepped.contains(variable) ? stepped[variable] : initial[variable];
    program.variables[variable].defined = {initial[variable].coalesce(), later.coalesce()};
  }
}

BoxSet Program::held_by(const Layout& layout, int block, int variable, std::int64_t step) const {
  const Variable& held = variables[variable];
  if (held.level != layout[block].level || held.kind == VariableKind::particle) return {};
  if (held.kind == VariableKind::line) return slots[held.slot].stored_around(layout[block].cells);
  return layout.points_of(*held.points, block, held.defined[step > 0 ? 1 : 0]).coalesce();
}

}  // namespace selvage
