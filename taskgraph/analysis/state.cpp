#include <set>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {

BoxSet computed_points(const Phase& phase, int variable) {
  BoxSet points;
  for (const Task& task : phase.tasks) {
    if (task.has_use(variable, Mode::computes)) points |= task.region;
  }
  return points.coalesce();
}

std::set<int> state_of(const Program& program) {
  std::set<int> state = program.read_between_steps();
  for (const Task& task : program.advance.tasks) {
    for (const Use& use : task.uses) {
      if (program.looks_back(use)) state.insert(use.variable);
    }
  }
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
  for (const ParticleSet& set : program.particles) {
    state.insert({set.position, set.id});
    for (const int derived : {set.fates, set.bins}) state.erase(derived);
  }
  return state;
}

void find_state(Program& program) {
  const std::set<int> state = state_of(program);
  program.state.assign(state.begin(), state.end());

  for (int variable = 0; variable < std::ssize(program.variables); ++variable) {
    const Phase& later = program.advance.computes(variable) ? program.advance : program.initialize;
    program.variables[variable].defined = {computed_points(program.initialize, variable),
                                           computed_points(later, variable)};
  }
}

BoxSet Program::held_by(const Block& block, int variable, std::int64_t step) const {
  const Variable& held = variables[variable];
  if (held.level != block.level || held.kind == VariableKind::particle) return {};
  if (held.kind == VariableKind::line) return slots[held.slot].stored_around(block.cells);
  return (held.defined[step > 0 ? 1 : 0] & held.owned_by(block)).coalesce();
}

}  // namespace selvage
