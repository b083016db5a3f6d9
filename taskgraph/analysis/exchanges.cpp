#include <algorithm>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

using Readers = std::vector<GhostNeed::Reader>;
using Needs = std::map<std::pair<int, int>, Readers>;  // by variable and window

constexpr int most_tags = 32768;  // the least that MPI guarantees

/// Whether the first reads all that the second does, on any block.
bool reads_as_much(GhostNeed::Reader wide, const GhostNeed::Reader& narrow) {
  if (!includes(std::exchange(wide.reach, narrow.reach), narrow.reach)) return false;
  // Each cell has a point of every centring with its own index.
  const bool are_plain = wide.map == LevelMap{} && narrow.map == LevelMap{} &&
                         wide.interface == CoarseFineInterface{} &&
                         narrow.interface == CoarseFineInterface{} && !wide.within;
  return wide == narrow ||
         (are_plain && narrow.points->centring() == Centring::cell &&
          narrow.points->extra() == Int3{} && wide.region == wide.points->domain());
}

void add_reader(Readers& readers, const GhostNeed::Reader& reader) {
  if (std::ranges::any_of(readers, [&](const auto& known) { return reads_as_much(known, reader); }))
    return;
  std::erase_if(readers, [&](const auto& known) { return reads_as_much(reader, known); });
  readers.push_back(reader);
}

void add_needs(Needs& needs, const Needs& further) {
  for (const auto& [key, readers] : further) {
    for (const GhostNeed::Reader& reader : readers) add_reader(needs[key], reader);
  }
}

/// Sorts the reads of a phase by the version that they see.
struct Versions {
  const Program& program;
  std::map<int, int> written_at;      // by variable: the depth of its last writer
  std::map<int, Needs> needed_after;  // by depth
  Needs incoming;                     // of what the phase starts with

  /// What a loop writes counts as written anew where it begins and where it ends, so that its
  /// readers there need not know what ran last.
  Versions(const Program& whole, const Phase& phase) : program(whole) {
    for (int segment = 0; segment < phase.segments(); ++segment) {
      for (const int variable : phase.written_around(segment)) {
        written_at[variable] = phase.opening_depths[segment];
      }
      for (const Task& task : phase.tasks) {
        if (task.segment == segment) add(task);
      }
    }
  }

  void add(const Task& task) {
    for (const Use& use : task.uses) {
      if (!use.crosses) continue;
      GhostNeed::Reader reader{task.points, task.region, use.reach};
      reader.within = use.within;
      // A margin may lie in the region, though the block does not.
      if (task.margin != Halo{}) reader.region = task.points->domain();
      // At a coarse-fine interface, the ghosts are those that the level's other tasks have too.
      if (use.is_across_levels)
        reader = {task.points, task.region, use.reach, use.map, task.interface};
      add_reader(needs_of(use)[{use.variable, use.window}], reader);
    }
    if (task.interface.kind == CoarseFineInterface::Kind::ghosts)
      return;  // It writes no point that a block owns.
    for (const Use& use : task.uses) {
      if (use.writes()) written_at[use.variable] = task.depth;
    }
  }

  /// Unlike other ghosts, a window does not outlast its step. Nor do those that depend on time: a
  /// step need not begin at just the time that the one before has computed as its end.
  Needs& needs_of(const Use& use) {
    if (!use.old && written_at.contains(use.variable))
      return needed_after[written_at[use.variable]];
    const bool outlasts = use.window < 0 && !program.variables[use.variable].has_timed_walls();
    return outlasts ? incoming : needed_after[-1];
  }

  /// Each joins an exchange of the same version if there is one. The rest travel together.
  void supply_next_step(const Needs& wanted) {
    int last_depth = 0;
    for (const auto& [variable, depth] : written_at) {
      if (wanted.contains({variable, -1})) last_depth = std::max(last_depth, depth);
    }
    for (const auto& [key, readers] : wanted) {
      const auto writer = written_at.find(key.first);
      if (writer == written_at.end()) continue;  // constant, so its ghosts stay valid
      const auto same = needed_after.find(writer->second);
      const bool joins = same != needed_after.end() && same->second.contains(key);
      add_needs(needed_after[joins ? writer->second : last_depth], {{key, readers}});
    }
  }
};

int first_carrier(const Program& program, const Phase& phase, int variable,
                  const Exchange& exchange) {
  for (int index = exchange.before_task; index > 0; --index) {
    const Task& task = phase.tasks[index - 1];
    if (task.segment != exchange.segment) return index;
    for (const Use& use : task.uses) {
      const bool same_storage =
          use.variable == variable && !(use.old && program.variables[variable].swaps);
      if (use.crosses && same_storage) return index;
    }
  }
  return 0;
}

/// The fraction of the step to which a field belongs that the step has written by then.
double fraction_of(const Variable& field, int variable, std::span<const Task> earlier) {
  const double stage = field.walls ? field.walls->stage() : 1;
  for (auto task = earlier.rbegin(); task != earlier.rend(); ++task) {
    if (!task->is_at_interface() && task->writes(variable))
      return (task->substep + stage) / task->substeps;
  }
  return stage;
}

void add_exchanges(Program& program, Phase& phase, const std::map<int, Needs>& by_depth) {
  for (const auto& entry : by_depth) {
    if (entry.second.empty()) continue;
    const auto ready = [&](const Task& task) { return task.depth <= entry.first; };
    Exchange exchange{
        static_cast<int>(std::count_if(phase.tasks.begin(), phase.tasks.end(), ready)), 0, {}};
    exchange.segment = phase.segment_at(entry.first);
    for (const Phase* other : program.phases()) {
      exchange.tag += static_cast<int>(other->exchanges.size());
    }
    if (exchange.tag >= most_tags) {
      throw DeclarationError("the tasks need over 32768 exchanges in a row. Merge some of them.");
    }
    for (const auto& [key, readers] : entry.second) {
      const auto [variable, window] = key;
      Variable& field = program.variables[variable];
      field.exchanged = true;
      GhostNeed& need = exchange.needs.emplace_back(
          GhostNeed{variable, readers, first_carrier(program, phase, variable, exchange), window});
      const bool is_stepping = program.steps_in(phase);
      need.old = window < 0 ? is_stepping && entry.first < 0
                            : program.slots[window].window.value_or(Window{}).old;
      if (is_stepping && entry.first >= 0 && field.has_timed_walls()) {
        need.fraction =
            fraction_of(field, variable, std::span(phase.tasks).first(exchange.before_task));
      }
    }
    phase.exchanges.push_back(std::move(exchange));
  }
}

}  // namespace

void plan_exchanges(Program& program) {
  Versions initial(program, program.initialize);
  Versions stepping(program, program.advance);
  Versions resuming(program, program.resume);
  const Versions flagging(program, program.flagging);
  add_needs(stepping.incoming, flagging.incoming);
  const std::vector<Task>& filling = program.resume.tasks;
  add_needs(resuming.needed_after[filling.empty() ? -1 : filling.back().depth], stepping.incoming);
  initial.supply_next_step(stepping.incoming);
  stepping.supply_next_step(stepping.incoming);
  add_exchanges(program, program.initialize, initial.needed_after);
  add_exchanges(program, program.advance, stepping.needed_after);
  Versions writing(program, program.output);
  add_needs(writing.needed_after[-1], writing.incoming);
  add_exchanges(program, program.output, writing.needed_after);
  add_exchanges(program, program.resume, resuming.needed_after);
  add_exchanges(program, program.flagging, flagging.needed_after);
  if (program.paired.tasks.empty()) return;
  Versions pairing(program, program.paired);
  add_needs(pairing.incoming, stepping.incoming);  // A single step may follow.
  pairing.supply_next_step(pairing.incoming);
  add_exchanges(program, program.paired, pairing.needed_after);
  add_exchanges(program, program.before_pairs, {{-1, pairing.incoming}});
}

}  // namespace selvage
