#include <fmt/format.h>

#include <algorithm>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

bool is_computed_in(const Phase& phase, const Loop* loop, int variable) {
  return std::any_of(phase.tasks.begin(), phase.tasks.end(), [&](const Task& task) {
    return task.has_use(variable, Mode::computes) && phase.loop_around(task.segment) == loop;
  });
}

void check_ending(const Program& program, const Phase& phase, const Loop& loop) {
  const auto refuse_loop = [&](std::string_view cause, std::string_view remedy) {
    throw DeclarationError(fmt::format("loop '{}' {}. {}.", loop.name, cause, remedy));
  };
  if (const auto limit = std::min(loop.ending.most_passes, loop.ending.failing_passes); limit < 1) {
    refuse_loop(fmt::format("may take {} passes", limit), "Allow 1 or more");
  }
  for (const int variable : loop.reductions) {
    const std::string& name = program.variables[variable].name;
    const auto is_computed = [&](int first_segment, int last_segment) {
      return std::any_of(phase.tasks.begin(), phase.tasks.end(), [&](const Task& task) {
        return task.writes(variable) && task.segment >= first_segment &&
               task.segment <= last_segment;
      });
    };
    if (variable == loop.reductions.front() && !loop.ending.is_optional &&
        !is_computed(loop.first_segment, loop.last_segment)) {
      refuse_loop(fmt::format("ends by '{}', which it does not compute", name),
                  "Compute it within the loop");
    }
    if (is_computed(loop.last_segment + 1, std::numeric_limits<int>::max()) ||
        !is_computed(0, loop.last_segment)) {
      refuse_loop(fmt::format("ends by '{}', which this step has not finished by then", name),
                  "Compute all of it within the loop or before");
    }
  }
}

void check_use(const Program& program, const Phase& phase, const Task& task, const Use& use) {
  const Variable& variable = program.variables[use.variable];
  const Loop* loop = phase.loop_around(task.segment);
  if (use.previous && (loop == nullptr || !is_computed_in(phase, loop, use.variable))) {
    refuse(task,
           fmt::format("reads the previous '{}' outside the innermost loop that computes it",
                       variable.name),
           "For the step before, use old(...)");
  }
  if (variable.kind != VariableKind::reduction && !use.old) return;
  for (const Task& other : phase.tasks) {
    if (variable.kind == VariableKind::reduction && use.writes() && other.writes(use.variable) &&
        phase.loop_around(other.segment) != loop) {
      refuse(task,
             fmt::format("computes '{}', and so does task '{}', but not in the same loop",
                         variable.name, other.name),
             "Use two reductions");
    }
    const auto holds_both = [&](const Loop& each) {
      return each.holds(task.segment) && each.holds(other.segment);
    };
    if (use.old && other.writes(use.variable) &&
        std::any_of(phase.loops.begin(), phase.loops.end(), holds_both) &&
        !phase.computes(use.variable)) {
      refuse(task, fmt::format("reads the old '{}' in a loop that modifies it", variable.name),
             "Copy it before the loop");
    }
  }
}

/// A level that has not declared a loop has all its tasks before it, which it may not have meant.
void check_other_levels(const Program& program, const Phase& phase, const Loop& loop) {
  if (loop.nesting > 0 || std::ssize(loop.levels) == program.levels->input_levels()) return;
  const std::set<int> written = phase.written_around(loop.first_segment);
  for (const Task& task : phase.tasks) {
    if (task.segment >= loop.first_segment || loop.levels.contains(task.level) ||
        phase.loop_around(task.segment) != nullptr || program.levels->is_coarsened(task.level)) {
      continue;
    }
    for (const Use& use : task.uses) {
      const Variable& variable = program.variables[use.variable];
      if (use.old || use.mode == Mode::computes || !variable.is_field() ||
          !written.contains(use.variable))
        continue;
      refuse(task,
             fmt::format(
                 "uses '{}' on level {}, which does not say whether that is before '{}' or after",
                 variable.plain_name(), task.level, loop.name),
             "Declare that loop, or solve, on every level");
    }
  }
}

}  // namespace

const Loop* Phase::loop_around(int segment) const {
  const auto found = std::find_if(loops.begin(), loops.end(),
                                  [&](const Loop& loop) { return loop.holds(segment); });
  return found == loops.end() ? nullptr : &*found;
}

double Phase::runs_of(int segment, const LoopPasses& passes) const {
  const Loop* loop = loop_around(segment);
  const auto found = loop != nullptr ? passes.find(loop->name) : passes.end();
  if (found != passes.end())  // Each substep has a loop of that name.
    return found->second / static_cast<double>(std::ranges::count(loops, loop->name, &Loop::name));
  const auto skips = [&](const Loop& each) {
    return each.ending.is_optional && each.holds(segment);
  };
  if (std::any_of(loops.begin(), loops.end(), skips)) return 0;
  return loop != nullptr ? 1 / static_cast<double>(loop->period) : 1;
}

int Phase::segment_at(int depth) const {
  const auto later = std::upper_bound(opening_depths.begin(), opening_depths.end(), depth);
  return static_cast<int>(later - opening_depths.begin()) - 1;
}

std::set<int> Phase::written_around(int segment) const {
  std::set<int> written;
  for (const Loop& loop : loops) {
    if (loop.first_segment != segment && loop.last_segment + 1 != segment) continue;
    for (const Task& task : tasks) {
      for (const Use& use : task.uses) {
        if (use.writes() && loop.holds(task.segment)) written.insert(use.variable);
      }
    }
  }
  return written;
}

void check_loops(const Program& program) {
  for (const Phase* phase : program.phases()) {
    std::set<std::string> names;
    for (const Loop& loop : phase->loops) {
      if (!names.insert(loop.name).second) {
        throw DeclarationError(fmt::format("two loops are called '{}'. Rename one.", loop.name));
      }
      check_ending(program, *phase, loop);
      check_other_levels(program, *phase, loop);
    }
    for (const Task& task : phase->tasks) {
      for (const Use& use : task.uses) check_use(program, *phase, task, use);
    }
  }
}

void settle_previous(Phase& phase) {
  for (auto task = phase.tasks.begin(); task != phase.tasks.end(); ++task) {
    for (Use& use : task->uses) {
      if (!use.previous) continue;
      const auto loop = std::find_if(phase.loops.begin(), phase.loops.end(),
                                     [&](const Loop& each) { return each.holds(task->segment); });
      use.is_superseded = std::none_of(task, phase.tasks.end(), [&](const Task& other) {
        return other.writes(use.variable) && loop->holds(other.segment);
      });
      loop->carried.insert(use.variable);
    }
  }
}

}  // namespace selvage
