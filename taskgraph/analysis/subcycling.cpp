// Turns the tasks of separate levels into one sequence, in which each substep is written out.
#include <fmt/format.h>

#include "taskgraph/analysis/interface_tasks.hpp"
#include "taskgraph/analysis/level_transfers.hpp"
#include "taskgraph/analysis/passes.hpp"
#include "taskgraph/analysis/runge_kutta.hpp"

namespace selvage {
namespace {

/// One of so many equal parts of a step.
struct Substep {
  int index = 0;
  int count = 1;
};

bool writes_in(const Phase& phase, int variable) {
  return std::any_of(phase.tasks.begin(), phase.tasks.end(),
                     [&](const Task& task) { return task.writes(variable); });
}

std::set<int> averaged_or_carried(const Program& program, const Phase& phase) {
  std::set<int> needed(program.averaged.begin(), program.averaged.end());
  for (const Task& task : phase.tasks) {
    if (is_added_by_input(task.name)) continue;  // A running mean takes the levels as they agree.
    for (const Use& use : task.uses) {
      const bool is_carried = &phase == &program.advance && program.looks_back(use);
      if (is_carried && program.variables[use.variable].is_field()) needed.insert(use.variable);
    }
  }
  return needed;
}

/// For each task, whether it must run before the levels are made to agree.
std::vector<bool> find_early_tasks(const Program& program, const Phase& phase) {
  std::set<int> needed = averaged_or_carried(program, phase);
  std::vector<bool> is_early(phase.tasks.size());
  for (std::size_t before = 0; before != needed.size();) {
    before = needed.size();
    add_on_all_levels(program, needed);
    std::set<int> overwritten;  // by the early tasks that follow
    for (std::size_t index = phase.tasks.size(); index-- > 0;) {
      const Task& task = phase.tasks[index];
      const auto matters = [&](const Use& use) {
        if (use.writes()) return needed.contains(use.variable);
        return overwritten.contains(use.variable) && !(use.old && phase.computes(use.variable));
      };
      is_early[index] = task.flux >= 0 || task.segment + 1 < phase.segments() ||
                        std::any_of(task.uses.begin(), task.uses.end(), matters);
      if (!is_early[index]) continue;
      for (const Use& use : task.uses) {
        if (use.mode == Mode::modifies) overwritten.insert(use.variable);
        if (use.mode != Mode::computes && !use.old) needed.insert(use.variable);
      }
    }
  }
  return is_early;
}

class Subcycler {
 public:
  Subcycler(Program& program, Phase& phase, InterfaceTasks& interface_tasks)
      : program_(program),
        levels_(*program.levels),
        phase_(phase),
        interface_tasks_(interface_tasks),
        is_stepping_(&phase == &program.advance) {}

  void expand() && {
    const std::vector<bool> is_early = find_early_tasks(program_, phase_);
    std::vector<Task> closing;
    for (std::size_t index = 0; index < is_early.size(); ++index) {
      const Task& task = phase_.tasks[index];
      std::vector<Task>& ordinary = is_early[index] ? early_ : closing;
      (task.flux >= 0 ? fluxes_ : ordinary).push_back(task);
    }
    if (is_stepping_) find_pasts();
    phase_.opening_depths = {-1};
    declared_loops_ = std::exchange(phase_.loops, {});
    if (!is_subcycled()) add_with_loops(early_, {}, declared_loops_);
    add_substep(0, 0);
    if (is_subcycled()) combine_results_of_loops();
    ghost_fills_.clear();
    add_in_order(closing, {});
    phase_.tasks = std::move(sequence_);
  }

 private:
  bool is_subcycled() const { return substeps_of(levels_.input_levels() - 1) > 1; }
  int substeps_of(int level) const { return is_stepping_ ? levels_.substeps(level) : 1; }

  void find_pasts() {
    for (const Task& task : phase_.tasks) {
      for (const Use& use : task.uses) {
        if (use.old && program_.variables[use.variable].is_field()) with_past_.insert(use.variable);
      }
    }
    add_on_all_levels(program_, with_past_);
    std::erase_if(with_past_, [&](int field) {
      return !phase_.computes(field) || !program_.initialize.computes(field);
    });
    for (const int field : with_past_) {
      Variable substep_buffer = program_.variables[field];
      if (substeps_of(substep_buffer.level) == 1) continue;
      substep_buffer.name = "interim " + substep_buffer.name;
      substep_buffer.substep_buffer_of = field;
      substep_buffers_[field] = static_cast<int>(program_.variables.size());
      program_.variables.push_back(std::move(substep_buffer));
    }
  }

  /// A field and its substep buffer take turns, so that the last substep leaves its values in the
  /// field.
  Use during(Substep substep, Use use) const {
    const Variable& variable = program_.variables[use.variable];
    if (!variable.is_field() || substep.count == 1) return use;
    const int count = substeps_of(variable.level);
    const int writer = substep.index * count / substep.count - (use.old ? 1 : 0);
    if (writer < 0) return use;
    use.old = false;
    if (substep_buffers_.contains(use.variable) && (count - writer) % 2 == 0) {
      use.variable = substep_buffers_.at(use.variable);
    }
    return use;
  }

  int newest(Substep substep, int field) const {
    return during(substep, {field, Mode::reads, false, {}}).variable;
  }

  /// A loop may change any field, and so no ghosts last into the next segment.
  void begin_segment() {
    ++segment_;
    phase_.opening_depths.push_back(++depth_);
    ghost_fills_.clear();
  }

  /// Each call makes new loops of the declared ones, with segments of their own.
  void add_with_loops(std::span<const Task> tasks, Substep substep, std::span<const Loop> loops) {
    std::vector<Loop> open;
    for (int declared = 0; declared <= 2 * std::ssize(declared_loops_); ++declared) {
      if (!open.empty() && open.back().last_segment + 1 == declared) {
        phase_.loops.emplace_back(std::move(open.back())).last_segment = segment_;
        open.pop_back();
        begin_segment();
      }
      if (const auto loop = std::ranges::find(loops, declared, &Loop::first_segment);
          loop != loops.end()) {
        begin_segment();
        open.emplace_back(*loop).first_segment = segment_;
        if (is_subcycled()) {
          open.back().place =
              fmt::format(" in substep {} of level {}", substep.index + 1,
                          levels_.is_coarsened(tasks.front().level) ? 0 : tasks.front().level);
        }
      }
      const auto end = std::ranges::upper_bound(tasks, declared, {}, &Task::segment);
      add_in_order({tasks.begin(), end}, substep);
      tasks = {end, tasks.end()};
    }
  }

  void combine_results_of_loops() {
    Loop last{{"results of all levels", {}, segment_ + 1, segment_ + 1, true}};
    for (const Task& task : sequence_) {
      const auto outermost = std::ranges::find_if(phase_.loops, [&](const Loop& loop) {
        return loop.nesting == 0 && loop.holds(task.segment);
      });
      for (const Use& use : task.uses) {
        if (outermost == phase_.loops.end() || !use.writes() ||
            program_.variables[use.variable].kind != VariableKind::reduction) {
          continue;
        }
        outermost->partial_results.insert(use.variable);
        last.combined_results.insert(use.variable);
      }
    }
    if (last.combined_results.empty()) return;
    begin_segment();
    begin_segment();
    phase_.loops.push_back(std::move(last));
  }

  /// What another level has written reaches a task only at a greater depth.
  bool is_too_early_for(const Task& task) const {
    for (auto other = sequence_.rbegin(); other != sequence_.rend() && other->depth == depth_;
         ++other) {
      if (other->interface.kind == CoarseFineInterface::Kind::ghosts) continue;
      const auto takes_it = [&](const Use& use) {
        return use.is_across_levels && !use.old && other->writes(use.variable);
      };
      if (std::ranges::any_of(task.uses, takes_it)) return true;
    }
    return false;
  }

  void add(Task task) {
    if (is_too_early_for(task)) ++depth_;
    task.depth = depth_;
    task.segment = segment_;
    if (task.interface.kind != CoarseFineInterface::Kind::ghosts) {
      for (const Use& use : task.uses) {
        if (use.writes()) ghost_fills_.erase({use.variable, false});
      }
    }
    sequence_.push_back(std::move(task));
  }

  /// For the ghosts that a task of `level` reads, at the start of a substep or at its end.
  Moments moments_of(int level, Substep substep, bool old) const {
    const int steps = substep.count == 1 ? 1 : substep.count / substeps_of(level - 1);
    const int done = substep.index % steps + (old ? 0 : 1);
    const auto fine = [=, this](int field) {
      return during(substep, {field, Mode::modifies, old, {}});
    };
    const auto coarse = [=, this](int field) -> Moments::Between {
      const bool is_between = with_past_.contains(field) && done > 0 && done < steps;
      const Use earlier = during(substep, {field, Mode::reads, is_between || done == 0, {}});
      if (!is_between) return {earlier, earlier};
      return {earlier, during(substep, {field, Mode::reads, false, {}}), 1.0 * done / steps};
    };
    return {fine, coarse, !old};
  }

  /// Likewise for a use that may be a stage of a Runge-Kutta scheme.
  Moments moments_of(const Use& use, int level, Substep substep) const {
    Moments moments = moments_of(level, substep, use.old);
    const auto has_it = [&](const RungeKutta& each) {
      return std::ranges::count(each.stages, use.variable) > 0;
    };
    const auto scheme = std::ranges::find_if(program_.schemes, has_it);
    const int steps = substep.count / substeps_of(level - 1);
    if (scheme == program_.schemes.end() || steps <= 1) return moments;
    const auto stage =
        static_cast<int>(std::ranges::find(scheme->stages, use.variable) - scheme->stages.begin());
    const int done = substep.index % steps + (stage == 0 && !use.old ? 1 : 0);
    if (stage == 0 ? done % steps == 0 : use.old) return moments;
    const auto coarse = [&](int field, bool old) {
      const int its = interface_tasks_.coarser_of(field, phase_, "fill the ghosts of");
      return during(substep, {its, Mode::reads, old, {}});
    };
    for (const int each : scheme->stages)
      moments.terms.push_back(coarse(each, each == scheme->stages.front()));
    moments.terms.push_back(coarse(scheme->stages.front(), false));
    moments.weights = weights_of_stage(*scheme, stage, 1.0 * done / steps, 1.0 / steps);
    return moments;
  }

  void add_ghost_fill(const Task& reader, const Use& declared, Substep substep) {
    const LevelTransfer transfer = interface_tasks_.interpolation_of(declared.variable);
    if (transfer.is_constant) {
      interface_tasks_.need_constant_ghosts(reader, declared);
      return;
    }
    const Use use = during(substep, declared);
    const auto does_it = [&](std::size_t index) { return serves(sequence_[index], reader, use); };
    if (std::ranges::any_of(ghost_fills_[{use.variable, use.old}], does_it)) return;

    interface_tasks_.require_sources(transfer, declared.variable,
                                     declared.old ? program_.initialize : phase_,
                                     "fill the ghosts of");
    Task task = interface_tasks_.interpolate_ghosts(reader, declared,
                                                    moments_of(declared, reader.level, substep));
    task.substep = substep.index;
    task.substeps = substep.count;
    for (const Use& filled : task.uses) {
      if (filled.writes()) ghost_fills_[{filled.variable, filled.old}].push_back(sequence_.size());
    }
    add(std::move(task));
  }

  /// The task as it runs in a substep, once the ghosts that it needs have been seen to.
  Task prepared(const Task& declared, Substep substep) {
    Task task = declared;
    task.substep = substep.index;
    task.substeps = substep.count;
    for (Use& use : task.uses) {
      const int level = program_.variables[use.variable].level;
      if (use.is_across_levels && level < task.level && !levels_.is_coarsened(task.level)) {
        interface_tasks_.require_nesting(level + 1, largest(use.reach.below, use.reach.above));
      } else if (use.has_coarse_fine_ghosts && !levels_.covers_domain(level)) {
        add_ghost_fill(declared, use, substep);
      }
      use = during(substep, use);
    }
    return task;
  }

  void add_average(const LevelTransfer& transfer) {
    const auto first = std::ranges::find_if(transfer.uses, &Use::writes);
    if (first == transfer.uses.end())
      throw DeclarationError("average_down writes nothing. Declare its results with computes.");
    add(interface_tasks_.average(first->variable, &transfer, std::identity{}));
    for (const Use& use : transfer.uses) {
      if (!use.writes()) continue;
      add(interface_tasks_.covered(use.variable, program_.variables[use.variable].coarser));
    }
    ++depth_;
  }

  void add_in_order(std::span<const Task> tasks, Substep substep) {
    for (auto task = tasks.begin(); task != tasks.end(); ++task) {
      if (task == tasks.begin() || task->depth != std::prev(task)->depth) ++depth_;
      if (task->average) {
        add_average(*task->average);
        continue;
      }
      add(prepared(*task, substep));
      if (clears_cover_mark(program_, *task) && task->level + 1 < levels_.input_levels()) {
        add(interface_tasks_.mark_covered(task->uses[0].variable));
      }
    }
  }

  /// Those of a level's own loops are complete in each of its steps.
  void refuse_fresh_reductions(const Task& task, std::span<const Task> own) const {
    for (const Use& use : task.uses) {
      const Variable& variable = program_.variables[use.variable];
      if (variable.kind != VariableKind::reduction || use.writes() || program_.looks_back(use))
        continue;
      const auto computes_it = [&](const Task& other) { return other.writes(use.variable); };
      if (!declared_loops_.empty() && std::ranges::any_of(own, computes_it)) continue;
      refuse(
          task,
          fmt::format("reads '{}' before the finer levels have taken their steps", variable.name),
          "Read old(...) of it, or use lock step");
    }
  }

  void add_own_tasks(int level, Substep substep) {
    std::erase_if(ghost_fills_, [&](const auto& entry) {
      return program_.variables[entry.first.first].level == level;
    });
    std::vector<Task> own = early_;
    std::erase_if(own, [&](const Task& task) {
      return (levels_.is_coarsened(task.level) ? 0 : task.level) != level;
    });
    for (const Task& task : own) refuse_fresh_reductions(task, own);
    std::vector<Loop> loops = declared_loops_;
    std::erase_if(loops, [&](const Loop& loop) {
      return std::ranges::none_of(own, [&](const Task& task) { return loop.holds(task.segment); });
    });
    add_with_loops(own, substep, loops);
  }

  /// Those of a level, which this phase may have changed on it or on the one before.
  std::vector<int> averaged_on(int level) const {
    std::vector<int> fields = program_.averaged;
    std::erase_if(fields, [&](int field) {
      const Variable& variable = program_.variables[field];
      const int held = program_.own_average(field) == nullptr ? field : variable.coarser;
      const bool exists = phase_.computes(held) || program_.initialize.computes(held);
      return variable.level != level || !exists || &phase_ == &program_.flagging ||
             (!has_new_average(field) && !writes_in(phase_, variable.coarser));
    });
    return fields;
  }

  bool has_new_average(int field) const {
    const auto is_written = [&](int source) {
      const auto is_its_finer = [&](int other) {
        return program_.variables[other].coarser == source && has_new_average(other);
      };
      return writes_in(phase_, source) || std::ranges::any_of(program_.averaged, is_its_finer);
    };
    return std::ranges::any_of(averaged_from(program_, field), is_written);
  }

  const Task& coarser_flux(const Task& fine) const {
    const int coarse = program_.variables[program_.fluxes[fine.flux].field].coarser;
    const auto found = std::find_if(fluxes_.begin(), fluxes_.end(), [&](const Task& reader) {
      return program_.fluxes[reader.flux].field == coarse;
    });
    if (found == fluxes_.end()) {
      refuse(fine, fmt::format("is declared on level {}, but not on the one before", fine.level),
             "Call conserve(...) on both");
    }
    return *found;
  }

  bool has_edges(const Task& flux, int level) const {
    return flux.level == level && !levels_.covers_domain(level);
  }

  /// All of it has one depth, so that it travels to the coarser level in one message.
  void add_offerings(int level, Substep substep) {
    const int steps = substep.count / substeps_of(level - 1);
    ++depth_;
    for (const Task& flux : fluxes_) {
      if (!has_edges(flux, level)) continue;
      const Task reader = prepared(flux, substep);
      for (const Face face : all_faces) {
        add(interface_tasks_.flux_sum(reader, face, substep.index % steps > 0));
      }
    }
    if ((substep.index + 1) % steps != 0) return;
    const auto now = [&](int field) { return newest(substep, field); };
    for (Task& task : interface_tasks_.averages(averaged_on(level), phase_, now))
      add(std::move(task));
  }

  void add_corrections(int level, Substep substep) {
    for (const Task& flux : fluxes_) {
      if (!has_edges(flux, level + 1)) continue;
      const int field = program_.fluxes[flux.flux].field;
      const int coarse = newest(substep, interface_tasks_.coarser_of(field, phase_, "conserve"));
      ++depth_;
      const Task reader = prepared(coarser_flux(flux), substep);
      for (const Face face : all_faces)
        add(interface_tasks_.flux_correction(reader, face, field, coarse));
    }
    ++depth_;
    for (const int field : averaged_on(level + 1)) {
      add(interface_tasks_.covered(
          field, newest(substep, interface_tasks_.coarser_of(field, phase_, "average"))));
    }
  }

  void add_substep(int level, int index) {
    const Substep substep{index, substeps_of(level)};
    if (is_subcycled()) add_own_tasks(level, substep);
    if (level + 1 < levels_.input_levels()) {
      const int steps = substeps_of(level + 1) / substep.count;
      for (int finer = 0; finer < steps; ++finer) add_substep(level + 1, index * steps + finer);
      add_corrections(level, substep);
    }
    if (level > 0) add_offerings(level, substep);
  }

  Program& program_;
  const Hierarchy& levels_;
  Phase& phase_;
  InterfaceTasks& interface_tasks_;
  bool is_stepping_;
  std::vector<Loop> declared_loops_;
  std::vector<Task> early_;
  std::vector<Task> fluxes_;
  std::set<int> with_past_;             // the fields that are there both before and after a substep
  std::map<int, int> substep_buffers_;  // by field
  /// The tasks whose coarse-fine ghosts are still good, by variable and age.
  std::map<std::pair<int, bool>, std::vector<std::size_t>> ghost_fills_;
  std::vector<Task> sequence_;
  int depth_ = -1;
  int segment_ = 0;
};

}  // namespace

void subcycle_levels(Program& program, const ResamplingKernels& kernels) {
  InterfaceTasks interface_tasks(program, kernels);
  for (Phase* phase : {&program.advance, &program.flagging, &program.initialize}) {
    Subcycler(program, *phase, interface_tasks).expand();
  }
  add_regrid_tasks(program, interface_tasks);
  const std::vector<Task>& ghosts = interface_tasks.constant_ghosts();
  program.initialize.tasks.insert(program.initialize.tasks.begin(), ghosts.begin(), ghosts.end());
}

}  // namespace selvage
