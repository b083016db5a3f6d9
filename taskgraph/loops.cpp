#include <fmt/format.h>

#include <algorithm>

#include "passes.hpp"

namespace selvage {
namespace {

bool is_computed_in(const Phase& phase, const Loop* loop, int variable) {
  return std::any_of(phase.tasks.begin(), phase.tasks.end(), [&](const Task& task) {
    return task.has_use(variable, Mode::computes) && phase.loop_around(task.stage) == loop;
  });
}

void check_ending(const Program& program, const Phase& phase, const Loop& loop) {
  const auto refuse_loop = [&](std::string_view cause, std::string_view remedy) {
    throw DeclarationError(fmt::format("loop '{}' {}. {}.", loop.name, cause, remedy));
  };
  if (loop.ending.most_passes < 1) {
    refuse_loop(fmt::format("may take {} passes", loop.ending.most_passes), "Allow 1 or more");
  }
  for (const int variable : loop.reductions) {
    const bool is_first = variable == loop.reductions.front();
    const auto computes_in_time = [&](const Task& task) {
      return task.has_use(variable, Mode::computes) &&
             (is_first ? loop.holds(task.stage) : task.stage <= loop.last_stage);
    };
    if (std::any_of(phase.tasks.begin(), phase.tasks.end(), computes_in_time)) continue;
    refuse_loop(
        fmt::format("ends by '{}', which it does not compute", program.variables[variable].name),
        is_first ? "Compute it within the loop" : "Compute it within the loop or before");
  }
}

void check_use(const Program& program, const Phase& phase, const Task& task, const Use& use) {
  const Variable& variable = program.variables[use.variable];
  const Loop* loop = phase.loop_around(task.stage);
  if (use.previous && (loop == nullptr || !is_computed_in(phase, loop, use.variable))) {
    refuse(task,
           fmt::format("reads the previous '{}' outside a loop that computes it", variable.name),
           "For the step before, use old(...)");
  }
  for (const Task& other : phase.tasks) {
    if (variable.kind == VariableKind::reduction && use.writes() && other.writes(use.variable) &&
        phase.loop_around(other.stage) != loop) {
      refuse(task,
             fmt::format("computes '{}', and so does task '{}', but not in the same loop",
                         variable.name, other.name),
             "Use two reductions");
    }
    const auto holds_both = [&](const Loop& each) {
      return each.holds(task.stage) && each.holds(other.stage);
    };
    if (use.old && !phase.computes(use.variable) && other.writes(use.variable) &&
        std::any_of(phase.loops.begin(), phase.loops.end(), holds_both)) {
      refuse(task, fmt::format("reads the old '{}' in a loop that modifies it", variable.name),
             "Copy it before the loop");
    }
  }
}

}  // namespace

const Loop* Phase::loop_around(int stage) const {
  const auto found =
      std::find_if(loops.begin(), loops.end(), [&](const Loop& loop) { return loop.holds(stage); });
  return found == loops.end() ? nullptr : &*found;
}

int Phase::stage_at(int depth) const {
  const auto later = std::upper_bound(opening_depths.begin(), opening_depths.end(), depth);
  return static_cast<int>(later - opening_depths.begin()) - 1;
}

std::set<int> Phase::written_around(int stage) const {
  std::set<int> written;
  for (const Loop& loop : loops) {
    if (loop.first_stage != stage && loop.last_stage + 1 != stage) continue;
    for (const Task& task : tasks) {
      for (const Use& use : task.uses) {
        if (use.writes() && loop.holds(task.stage)) written.insert(use.variable);
      }
    }
  }
  return written;
}

void check_loops(const Program& program) {
  for (const Phase* phase : program.phases()) {
    for (const Loop& loop : phase->loops) check_ending(program, *phase, loop);
    for (const Task& task : phase->tasks) {
      if (task.period != 1 && phase->loop_around(task.stage) != nullptr) {
        refuse(task, "has a period, but is in a loop", "Leave out every(...)");
      }
      for (const Use& use : task.uses) check_use(program, *phase, task, use);
    }
  }
}

void settle_previous(Phase& phase) {
  for (auto task = phase.tasks.begin(); task != phase.tasks.end(); ++task) {
    for (Use& use : task->uses) {
      if (!use.previous) continue;
      const auto contributes = [&](const Task& other) { return other.writes(use.variable); };
      use.is_superseded = std::none_of(task, phase.tasks.end(), contributes);
      const auto loop = std::find_if(phase.loops.begin(), phase.loops.end(),
                                     [&](const Loop& each) { return each.holds(task->stage); });
      loop->carried.insert(use.variable);
    }
  }
}

}  // namespace selvage
