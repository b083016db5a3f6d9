#include "program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "passes.hpp"

namespace selvage {
namespace {

bool is_needed(const Task& task, const std::set<int>& live) {
  const auto feeds = [&](const Use& use) { return use.writes() && live.contains(use.variable); };
  // A task that writes nothing is there for its side effects, and a flow may be.
  return task.flow || std::none_of(task.uses.begin(), task.uses.end(), std::mem_fn(&Use::writes)) ||
         std::any_of(task.uses.begin(), task.uses.end(), feeds);
}

/// Keeps the tasks that lead to a `live` variable, and adds what they read to it.
void keep_needed(const Program& program, Phase& phase, std::set<int>& live) {
  for (const Loop& loop : phase.loops) live.insert(loop.reductions.begin(), loop.reductions.end());
  std::vector<Task> kept;
  // In a loop, a task also feeds those before it, and on a refined grid those of other levels.
  for (bool has_grown = true; has_grown;) {
    const std::size_t before = live.size();
    add_namesakes(program, live);
    kept.clear();
    for (auto task = phase.tasks.rbegin(); task != phase.tasks.rend(); ++task) {
      if (!is_needed(*task, live)) continue;
      for (const Use& use : task->uses) {
        if (use.mode != Mode::computes) live.insert(use.variable);
      }
      kept.push_back(*task);
    }
    has_grown = (!phase.loops.empty() || program.is_refined()) && live.size() > before;
  }
  phase.tasks.assign(kept.rbegin(), kept.rend());
}

}  // namespace

Box Slot::stored_around(const Box& cells) const {
  const Box box = (shadow ? (*shadow)(cells) : cells).grown(below, above);
  if (window) return window->map(box).grown(window->below, window->above);
  if (kind != VariableKind::line) return box;
  return {{box.lo[line_axis], 0, 0}, {box.hi[line_axis], 1, 1}};
}

bool Task::has_use(int variable, Mode mode) const {
  return std::any_of(uses.begin(), uses.end(),
                     [&](const Use& use) { return use.variable == variable && use.mode == mode; });
}

bool Task::writes(int variable) const {
  return has_use(variable, Mode::computes) || has_use(variable, Mode::modifies);
}

bool Task::reads_afar() const {
  return is_at_seam() || std::any_of(uses.begin(), uses.end(), [](const Use& use) {
           return use.whole || use.is_across_levels;
         });
}

bool Phase::computes(int variable) const {
  return std::any_of(tasks.begin(), tasks.end(),
                     [&](const Task& task) { return task.has_use(variable, Mode::computes); });
}

std::set<int> Program::read_between_steps() const {
  std::set<int> read;
  for (const Phase* phase : {&flagging, &resume}) {
    for (const Task& task : phase->tasks) {
      for (const Use& use : task.uses) {
        if (use.mode != Mode::computes) read.insert(use.variable);
      }
    }
  }
  return read;
}

void add_namesakes(const Program& program, std::set<int>& variables) {
  for (std::size_t before = 0; before != variables.size();) {
    before = variables.size();
    for (int fine = 0; fine < std::ssize(program.variables); ++fine) {
      const int coarse = program.variables[fine].coarser;
      if (coarse >= 0 && (variables.contains(fine) || variables.contains(coarse))) {
        variables.insert({fine, coarse});
      }
    }
  }
}

bool includes(const Halo& wide, const Halo& narrow) {
  return largest(wide.below, narrow.below) == wide.below &&
         largest(wide.above, narrow.above) == wide.above && (wide.corners || !narrow.corners);
}

std::vector<Box> reach_of(const Box& box, const Halo& reach) {
  const Box around = box.grown(reach.below, reach.above);
  if (reach.corners || around == box) return {around};
  std::vector<Box> arms;
  for (int axis = 0; axis < 3; ++axis) {
    const Box arm = box.sliced(axis, around.lo[axis], around.hi[axis]);
    if (arm != box) arms.push_back(arm);
  }
  return arms;
}

BoxSet reach_of(const BoxSet& points, const Halo& reach) {
  BoxSet reached;
  for (const Box& box : points) {
    for (const Box& arm : reach_of(box, reach)) reached |= arm;
  }
  return reached;
}

void refuse(const Task& task, std::string_view cause, std::string_view remedy) {
  throw DeclarationError(fmt::format("task '{}' {}. {}.", task.name, cause, remedy));
}

void drop_unused_tasks(Program& program) {
  std::set<int> live = program.read_between_steps();
  live.insert(program.saved.begin(), program.saved.end());
  for (const auto& [reduction, rule] : program.step_rules) live.insert(reduction);
  if (program.work_counter) live.insert(*program.work_counter);
  for (const Task& task : program.advance.tasks) {
    for (const Use& use : task.uses) {
      if (program.looks_back(use)) live.insert(use.variable);
    }
  }
  for (const ParticleSet& set : program.particles) live.insert({set.position, set.fates});
  std::set<int> live_at_start = live;
  keep_needed(program, program.advance, live);
  keep_needed(program, program.initialize, live_at_start);
}

Program analyse(detail::Declarations& declarations, const std::vector<std::string>& saved,
                const ResamplingKernels& kernels) {
  Program program = resolve(declarations, saved);
  if (program.is_refined()) check_refined_tasks(program);
  check_loops(program);
  order_tasks(program);
  check_coverage(program);
  check_periods(program);
  check_ghost_particles(program);
  drop_unused_tasks(program);
  if (program.is_refined()) join_levels(program, kernels);
  settle_previous(program.initialize);
  settle_previous(program.advance);
  assign_slots(program);
  assign_windows(program);
  plan_exchanges(program);
  find_state(program);
  plan_gathers(program);
  return program;
}

}  // namespace selvage
