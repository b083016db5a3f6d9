#include <algorithm>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

/// The first and last task that use a variable, counted on through the phases.
struct Lifetime {
  int first;
  int last;
};

bool overlap(const std::vector<Lifetime>& some, const std::vector<Lifetime>& others) {
  return std::any_of(some.begin(), some.end(), [&](Lifetime a) {
    return std::any_of(others.begin(), others.end(),
                       [&](Lifetime b) { return a.first <= b.last && b.first <= a.last; });
  });
}

/// What a loop takes from before it must last for all its passes.
void span_loops(const Phase& phase, int start, std::vector<std::vector<Lifetime>>& lifetimes) {
  const auto position_of = [&](int segment) {
    const auto is_earlier = [&](const Task& task) { return task.segment < segment; };
    return start +
           static_cast<int>(std::count_if(phase.tasks.begin(), phase.tasks.end(), is_earlier));
  };
  for (const Loop& loop : phase.loops) {
    const int first = position_of(loop.first_segment);
    const int last = position_of(loop.last_segment + 1) - 1;
    for (std::vector<Lifetime>& spans : lifetimes) {
      if (spans.empty() || spans.back().first >= first || spans.back().last < first) continue;
      spans.back().last = std::max(spans.back().last, last);
    }
  }
}

std::vector<std::vector<Lifetime>> lifetimes_of(const Program& program) {
  std::vector<std::vector<Lifetime>> lifetimes(program.variables.size());
  int position = 0;
  for (const Phase* phase : program.phases()) {
    const int start = position;
    for (const Task& task : phase->tasks) {
      for (const Use& use : task.uses) {
        std::vector<Lifetime>& spans = lifetimes[use.variable];
        if (spans.empty() || spans.back().first < start) spans.push_back({position, position});
        spans.back().last = position;
      }
      ++position;
    }
    span_loops(*phase, start, lifetimes);
  }
  return lifetimes;
}

/// After an even number of substeps, a field is back from its substep buffer. If only the first one
/// reads its old values, it needs no second slot.
bool steps_in_place(const Program& program, int field) {
  const auto is_its_buffer = [&](const Variable& other) {
    return other.substep_buffer_of == field;
  };
  if (!program.advance.checks.empty() || std::ranges::none_of(program.variables, is_its_buffer))
    return false;
  bool is_overwritten = false;
  for (const Task& task : program.advance.tasks) {
    const auto is_new_value = [&](const Use& use) {
      return use.variable == field && use.writes() && !use.old;
    };
    const auto is_old_value = [&](const Use& use) { return use.variable == field && use.old; };
    is_overwritten = is_overwritten || std::ranges::any_of(task.uses, is_new_value);
    if (is_overwritten && std::ranges::any_of(task.uses, is_old_value)) return false;
  }
  return true;
}

/// Marks the variables that outlive a step, and those that need two slots.
void mark_lasting(Program& program) {
  for (const int saved : program.saved) program.variables[saved].lasts = true;
  for (const int read : program.read_between_steps()) program.variables[read].lasts = true;
  for (const int carried : carried_variables(program)) program.variables[carried].lasts = true;
  for (const auto& [level, counter] : program.work_counters)
    program.variables[counter].lasts = true;
  for (const Task& task : program.advance.tasks) {
    for (const Use& use : task.uses) {
      Variable& variable = program.variables[use.variable];
      // The time loop reads one step's reductions while the next step runs.
      if (use.old || variable.kind == VariableKind::reduction) {
        variable.swaps = program.advance.computes(use.variable);
      }
    }
  }
  for (int field = 0; field < std::ssize(program.variables); ++field) {
    bool& swaps = program.variables[field].swaps;
    if (swaps && program.levels->substeps(program.variables[field].level) > 1)
      swaps = !steps_in_place(program, field);
  }
}

void widen_slots(Program& program) {
  Int3 most_extra{};
  for (const Phase* phase : program.phases()) {
    for (const Task& task : phase->tasks) {
      const Int3 extra = task.points->extra();
      most_extra = largest(most_extra, extra);
      const Halo& written = task.is_at_interface() ? task.interface.reach : task.margin;
      for (const Use& use : task.uses) {
        if (use.is_across_levels) continue;
        const Variable& variable = program.variables[use.variable];
        const Halo& reach = use.writes() && written != Halo{} ? written : use.reach;
        for (const int step : {0, 1}) {
          Slot& slot = program.slots[variable.slot_at(step)];
          slot.below = largest(slot.below, extra + reach.below);
          slot.above = largest(slot.above, extra + reach.above + task.overhang());
        }
      }
    }
  }
  for (Slot& slot : program.slots) {
    if (slot.kind != VariableKind::line) continue;
    slot.below = most_extra;
    slot.above = most_extra + Int3::filled(1);
  }
}

}  // namespace

void assign_slots(Program& program) {
  mark_lasting(program);
  const auto lifetimes = lifetimes_of(program);
  std::map<int, std::vector<Lifetime>> shared;  // by slot, when temporaries occupy it
  for (std::size_t index = 0; index < program.variables.size(); ++index) {
    Variable& variable = program.variables[index];
    if (lifetimes[index].empty()) continue;
    const bool temporary = variable.is_field() && !variable.lasts;
    const auto vacant = std::find_if(shared.begin(), shared.end(), [&](const auto& entry) {
      const Slot& slot = program.slots[entry.first];
      return slot.level == variable.level && slot.coarsening == variable.coarsening &&
             slot.layer == variable.layer && slot.scalar_bytes == bytes_of(variable.scalar) &&
             slot.components == variable.components && !overlap(entry.second, lifetimes[index]);
    });
    if (temporary && vacant != shared.end()) {
      variable.slot = vacant->first;
      program.slots[variable.slot].name += ", " + variable.name;
    } else {
      variable.slot = static_cast<int>(program.slots.size());
      program.slots.insert(program.slots.end(), variable.swaps ? 2 : 1,
                           Slot{variable.name,
                                variable.kind,
                                bytes_of(variable.scalar),
                                variable.components,
                                variable.line_axis,
                                {},
                                {},
                                variable.level,
                                std::nullopt,
                                variable.coarsening,
                                variable.layer});
    }
    if (temporary) {
      std::vector<Lifetime>& occupied = shared[variable.slot];
      occupied.insert(occupied.end(), lifetimes[index].begin(), lifetimes[index].end());
    }
  }
  widen_slots(program);
}

}  // namespace selvage
