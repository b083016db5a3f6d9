#include <fmt/format.h>

#include <algorithm>

#include "taskgraph/analysis/passes.hpp"
#include "taskgraph/routes/ghosts.hpp"

namespace selvage {
namespace {

std::string first_point(const BoxSet& points) { return to_string(points.begin()->lo); }

/// By variable, the points that a phase computes.
std::vector<BoxSet> computed_in(const Program& program, const Phase& phase) {
  std::vector<BoxSet> computed(program.variables.size());
  std::vector<std::vector<const Task*>> producers(program.variables.size());
  for (const Task& task : phase.tasks) {
    for (const Use& use : task.uses) {
      const Variable& variable = program.variables[use.variable];
      if (use.mode != Mode::computes || variable.kind == VariableKind::reduction) continue;
      for (const Task* earlier : producers[use.variable]) {
        const BoxSet both = earlier->region & task.region;
        if (both.empty() || earlier->level != task.level) continue;
        refuse(task,
               fmt::format("computes '{}' at {}, and so does task '{}'", variable.name,
                           first_point(both), earlier->name),
               "Keep their regions apart, or let the second modify it");
      }
      producers[use.variable].push_back(&task);
      computed[use.variable] |= task.region;
    }
  }
  return computed;
}

/// Within a block a ghost is the neighbour's live value, so such a task would race with itself.
void check_halo_misses_own_points(const Task& task, const Use& use, const Variable& variable) {
  for (const Box& offsets : reach_of({{0, 0, 0}, {1, 1, 1}}, use.reach)) {
    for_each_index(offsets, [&](Int3 offset) {
      if (offset == Int3{} || (task.region.shifted(offset) & task.region).empty()) return;
      refuse(task, fmt::format("modifies '{}' at points that its own halo reads", variable.name),
             "Compute a second field from it, or use a region that the halo points away from");
    });
  }
}

void check_read(const Program& program, const Task& task, const Use& use, const BoxSet& defined) {
  const Variable& variable = program.variables[use.variable];
  const Hierarchy& levels = *program.levels;
  const Level& level = levels[task.level];
  // A margin beyond a wall has no particles, and so reads nothing.
  const Halo reach{largest(use.reach.below - task.margin.below, {}),
                   largest(use.reach.above - task.margin.above, {}), use.reach.corners};
  for (int box = 0; box < std::ssize(level.boxes()); ++box) {
    const BoxSet own = task.region & task.points->owned_by(box, level.boxes()[box].cells);
    const Ghosts ghosts = trace_ghosts(levels[variable.level], variable,
                                       levels.counterpart(task.level, box, variable.level),
                                       reach_of(use.map(own), reach));
    if (!ghosts.unreachable.empty()) {
      refuse(task,
             fmt::format("reads '{}' at {}, beyond the boundary", variable.name,
                         first_point(ghosts.unreachable)),
             "Give the field walls or extra cells, or run the task on region::interior()");
    }
    for (const GhostSource& source : ghosts.sources) {
      const BoxSet missing = source.ghosts.shifted(source.shift) - defined;
      if (missing.empty()) continue;
      refuse(task,
             fmt::format("reads {}'{}' at {}, where no task computes it", use.old ? "the old " : "",
                         variable.name, first_point(missing)),
             use.old ? "Compute it there in both initialize and advance, or read less"
                     : "Compute it there, or read less");
    }
  }
}

void check_whole_read(const Task& task, const Variable& variable, const BoxSet& defined) {
  const BoxSet missing = variable.points->domain() - defined;
  if (missing.empty()) return;
  refuse(task,
         fmt::format("reads the whole of '{}', which no task computes at {}", variable.name,
                     first_point(missing)),
         "Compute it there");
}

/// Nothing declares which extra points a whole read takes, so they must be the same in every step.
void check_whole_extras(const Program& program, const std::vector<BoxSet>& initial,
                        const std::vector<BoxSet>& stepped) {
  for (const Task& task : program.advance.tasks) {
    for (const Use& use : task.uses) {
      if (!use.whole) continue;
      BoxSet fickle = initial[use.variable] - stepped[use.variable];
      if (use.old) fickle |= stepped[use.variable] - initial[use.variable];
      if (fickle.empty()) continue;
      refuse(task,
             fmt::format("reads the whole of '{}', which only some steps compute at {}",
                         program.variables[use.variable].name, first_point(fickle)),
             "Compute it on the same points in initialize and advance");
    }
  }
}

void check_work_counter(const Program& program, int counter, const BoxSet& stepped) {
  const std::vector<Task>& tasks = program.advance.tasks;
  if (std::any_of(tasks.begin(), tasks.end(),
                  [&](const Task& task) { return task.writes(counter); }) &&
      (program.variables[counter].points->domain() - stepped).empty()) {
    return;
  }
  throw DeclarationError(
      fmt::format("work names '{}', which advance does not count on all cells. Compute it there, "
                  "or in initialize and then modify it.",
                  program.variables[counter].name));
}

void check_phase(const Program& program, const Phase& phase, const std::vector<BoxSet>& current,
                 const std::vector<BoxSet>& previous) {
  for (const Task& task : phase.tasks) {
    for (const Use& use : task.uses) {
      const Variable& variable = program.variables[use.variable];
      if (!variable.is_field() || use.mode == Mode::computes) continue;
      if (use.mode == Mode::modifies && !task.is_upwind_sweep)
        check_halo_misses_own_points(task, use, variable);
      const BoxSet& defined = (use.old ? previous : current)[use.variable];
      if (use.whole) {
        check_whole_read(task, variable, defined);
      } else {
        check_read(program, task, use, defined);
      }
    }
  }
}

}  // namespace

void check_coverage(const Program& program) {
  const std::vector<BoxSet> initial = computed_in(program, program.initialize);
  std::vector<BoxSet> stepped = computed_in(program, program.advance);
  std::vector<BoxSet> always(initial.size());
  for (int variable = 0; variable < std::ssize(initial); ++variable) {
    if (!program.advance.computes(variable)) stepped[variable] = initial[variable];
    always[variable] = initial[variable] & stepped[variable];
  }
  check_phase(program, program.initialize, initial, {});
  check_phase(program, program.advance, stepped, always);
  check_phase(program, program.flagging, always, {});
  check_whole_extras(program, initial, stepped);
  for (const auto& [level, counter] : program.work_counters)
    check_work_counter(program, counter, stepped[counter]);

  // A field that initialize does not compute is left out of the output of step 0.
  for (const int saved : program.saved) {
    if (program.initialize.computes(saved)) stepped[saved] = always[saved];
  }
  check_phase(program, program.output, stepped, {});
}

}  // namespace selvage
