#include "taskgraph/locality/reuse.hpp"

#include <algorithm>
#include <utility>

namespace selvage {
namespace {

/// Beyond this, memory is no longer what takes the time.
constexpr int most_skew = 8;
constexpr int least_rows = 16;
constexpr int planes = 4;
/// Bounds the time to compile.
constexpr std::int64_t most_fused_pieces = 1 << 14;

}  // namespace

Int3 longest_reach(const Phase& phase) {
  Int3 reach{};
  for (const Task& task : phase.tasks) {
    for (const Use& use : task.uses)
      reach = largest(reach, largest(use.reach.below, use.reach.above));
  }
  return reach;
}

Reaches::Reaches(const Phase& phase) : longest(longest_reach(phase)) {
  const std::vector<Task>& tasks = phase.tasks;
  Int3 before{};  // the depth of `task`
  Int3 widest{};  // at that depth
  for (auto task = tasks.begin(); task != tasks.end(); ++task) {
    if (task != tasks.begin()) {
      const Task& last = *std::prev(task);
      if (task->depth != last.depth) before += std::exchange(widest, {});
      if (task->segment != last.segment || task->level != last.level) before = {};
    }
    for (const Use& use : task->uses) {
      widest = largest(widest, largest(use.reach.below, use.reach.above));
    }
    if (task + 1 != tasks.end() && task[1].depth == task->depth) continue;
    through.resize(task + 1 - tasks.begin(), before + widest);
    of_step = largest(of_step, through.back());
  }
}

Int3 Reaches::skew_of(int task, int step) const {
  Int3 skew = of_step * step + through[task];
  skew[0] = 0;  // Rows stay whole and aligned.
  return skew;
}

/// The pieces are sized for level 0, and what lies between its tasks would push them out.
bool has_only_level_0(const Program& program) {
  return std::ranges::all_of(program.advance.tasks, [&](const Task& task) {
    return task.level == 0 || program.levels->is_coarsened(task.level);
  });
}

bool steps_can_follow(const Program& program) {
  const auto lets_follow = [&](const Task& task) {
    const auto is_plain = [&](const Use& use) {
      return !use.writes() || program.variables[use.variable].is_field();
    };
    return task.kernel && task.level == 0 && !task.reads_afar() &&
           std::all_of(task.uses.begin(), task.uses.end(), is_plain);
  };
  return program.particles.empty() && program.flags.empty() &&
         std::all_of(program.advance.tasks.begin(), program.advance.tasks.end(), lets_follow);
}

Reuse plan_reuse(const Program& program, const Layout& layout, int rank, const Target& target) {
  std::int64_t host_cells = 0;
  int row = 1;
  for (const int block : layout.owned_by(rank)) {
    if (layout[block].home.device != host) continue;
    host_cells += layout[block].cells.volume();
    row = std::clamp(layout[block].cells.extent()[0], row, longest_row);
  }
  std::int64_t cell_bytes = 0;
  for (const Slot& slot : program.slots) {
    if (slot.kind == VariableKind::field && slot.level == 0 && !slot.window)
      cell_bytes += std::int64_t{slot.components} * slot.scalar_bytes;
  }
  const std::int64_t cache = target.reuse_bytes.value_or(0);
  if (!target.reuse_bytes || target.team || !has_only_level_0(program) || target.cubic_pieces ||
      host_cells * cell_bytes <= 2 * cache * target.threads) {
    return {.piece_cells = target.piece_cells};
  }

  const Int3 reach = Reaches(program.advance).of_step;
  const int skew = std::max({reach[1], reach[2], 1});
  // Short rows need more of them, or scheduling the pieces would cost what they gain.
  const auto enough_rows = static_cast<int>(target.piece_cells / 2 / planes / row);
  // Each piece starts cold, so a wide one is faster if the cache can hold its band.
  const auto rows = [&](int steps, int widening) {
    return widening * std::max({least_rows, enough_rows, 2 * steps * skew});
  };
  const auto piece_cells = [&](int steps, int widening) {
    return std::min(widening * target.piece_cells,
                    std::int64_t{row} * rows(steps, widening) * planes);
  };
  const auto is_affordable = [&](int steps, int widening) {
    const std::int64_t swept =
        std::int64_t{rows(steps, widening) + steps * skew} * (planes + steps * skew);
    return swept * row * cell_bytes <= cache &&
           host_cells / piece_cells(steps, widening) * steps <= most_fused_pieces;
  };
  int steps = target.devices == 0 && steps_can_follow(program) ? std::max(most_skew / skew, 1) : 1;
  while (steps > 1 && !is_affordable(steps, 2) && !is_affordable(steps, 1)) --steps;
  const std::vector<Task>& tasks = program.advance.tasks;
  // If nothing can follow a piece through the cache, it may as well be larger.
  if (steps == 1 && (tasks.empty() || tasks.back().depth == 0))
    return {.piece_cells = 4 * target.piece_cells};
  return {true, steps, piece_cells(steps, steps > 1 && is_affordable(steps, 2) ? 2 : 1)};
}

}  // namespace selvage
