#include "taskgraph/analysis/analyse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "taskgraph/analysis/level_transfers.hpp"
#include "taskgraph/analysis/particle_sets.hpp"
#include "taskgraph/analysis/passes.hpp"
#include "taskgraph/locality/chain_task.hpp"

namespace selvage {
namespace {

/// Keeps the tasks that lead to a `live` variable, and adds what they read to it.
void keep_needed(const Program& program, Phase& phase, std::set<int>& live) {
  for (const Loop& loop : phase.loops) live.insert(loop.reductions.begin(), loop.reductions.end());
  std::vector<Task> kept;
  // In a loop, a task also feeds those before it, and on a refined grid those of other levels.
  for (bool has_grown = true; has_grown;) {
    const std::size_t before = live.size();
    add_on_all_levels(program, live);
    kept.clear();
    for (auto task = phase.tasks.rbegin(); task != phase.tasks.rend(); ++task) {
      if (!is_needed(*task, live)) continue;
      for (const Use& use : task->uses) {
        if (use.mode != Mode::computes) live.insert(use.variable);
      }
      kept.push_back(*task);
    }
    has_grown =
        (!phase.loops.empty() || program.levels->input_levels() > 1) && live.size() > before;
  }
  phase.tasks.assign(kept.rbegin(), kept.rend());
}

/// Adds what carries over to the next step: what is `droppable` only if a needed task reads it.
void add_carried(const Program& program, const std::set<std::string>& droppable,
                 std::set<int>& live) {
  std::set<int> doubtful;
  for (const int carried : carried_variables(program))
    (droppable.contains(program.variables[carried].plain_name()) ? doubtful : live).insert(carried);
  for (bool has_grown = !doubtful.empty(); has_grown;) {
    Phase trial = program.advance;
    std::set<int> read = live;
    keep_needed(program, trial, read);
    const std::size_t before = live.size();
    std::ranges::set_intersection(doubtful, read, std::inserter(live, live.end()));
    has_grown = live.size() > before;
  }
}

void order_and_check_tasks(Program& program) {
  const auto check = [](Program& tasks) {
    order_tasks(tasks);
    check_coverage(tasks);
    check_periods(tasks);
  };
  if (std::ranges::none_of(program.initialize.tasks, is_stage) &&
      std::ranges::none_of(program.advance.tasks, is_stage)) {
    check(program);
    return;
  }
  // Stages have the faults of separate tasks.
  Program apart = program;
  check(apart);
  fuse_chains(program);
  order_tasks(program);
}

}  // namespace

bool is_needed(const Task& task, const std::set<int>& live) {
  const auto feeds = [&](const Use& use) { return use.writes() && live.contains(use.variable); };
  // A task that writes nothing is there for its side effects, and a flow may be.
  return task.flow || std::none_of(task.uses.begin(), task.uses.end(), std::mem_fn(&Use::writes)) ||
         std::any_of(task.uses.begin(), task.uses.end(), feeds);
}

void add_on_all_levels(const Program& program, std::set<int>& variables) {
  for (std::size_t before = 0; before != variables.size();) {
    before = variables.size();
    for (int fine = 0; fine < std::ssize(program.variables); ++fine) {
      const int coarse = program.variables[fine].coarser;
      if (coarse >= 0 && (variables.contains(fine) || variables.contains(coarse))) {
        variables.insert({fine, coarse});
      }
    }
    add_transferred(program, variables);
  }
}

void refuse(const Task& task, std::string_view cause, std::string_view remedy) {
  throw DeclarationError(fmt::format("task '{}' {}. {}.", task.name, cause, remedy));
}

void drop_unused_tasks(Program& program, const std::set<std::string>& droppable) {
  std::set<int> live = program.read_between_steps();
  live.insert(program.saved.begin(), program.saved.end());
  for (const auto& [reduction, rule] : program.step_rules) live.insert(reduction);
  for (const auto* checks :
       {&program.initialize.checks, &program.advance.checks, &program.reports}) {
    for (const StepCheck& check : *checks) {
      live.insert(check.reductions.begin(), check.reductions.end());
    }
  }
  for (const auto& [level, counter] : program.work_counters) live.insert(counter);
  for (const ParticleSet& set : program.particles) live.insert({set.position, set.fates});
  add_carried(program, droppable, live);
  std::set<int> live_at_start = live;
  keep_needed(program, program.advance, live);
  live_at_start.merge(carried_by_transfers(program, live));
  keep_needed(program, program.initialize, live_at_start);
  drop_unused_particle_fields(program);
}

Program analyse(detail::Declarations& declarations, const std::vector<std::string>& saved,
                const ResamplingKernels& kernels, Saves rare) {
  const Hierarchy& levels = declarations.levels();
  if (levels.substeps(levels.input_levels() - 1) > 1 && declarations.needs_lock_step()) {
    throw DeclarationError(
        "particles, and loops that join the levels, cannot be subcycled. Use lock step.");
  }
  Program program = resolve(declarations, saved);
  check_refined_tasks(program);
  check_upwind_sweeps(program);
  check_loops(program);
  order_and_check_tasks(program);
  check_ghost_particles(program);
  drop_unused_tasks(program, declarations.droppable());
  find_ghost_readers(program);
  if (program.is_refined()) subcycle_levels(program, kernels);
  settle_checks(program);
  mark_diagnostics(program, rare);
  pair_steps(program);
  settle_previous(program.initialize);
  settle_previous(program.advance);
  assign_slots(program);
  assign_windows(program);
  assign_backups(program);
  plan_exchanges(program);
  find_state(program);
  plan_gathers(program);
  return program;
}

}  // namespace selvage
