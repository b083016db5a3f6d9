#include <algorithm>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

int window_slot(Program& program, const Task& task, const Use& use) {
  const auto serves = [&](const Slot& slot) {
    return slot.window && slot.level == task.level && slot.window->variable == use.variable &&
           slot.window->old == use.old;
  };
  const auto known = std::find_if(program.slots.begin(), program.slots.end(), serves);
  if (known != program.slots.end()) return static_cast<int>(known - program.slots.begin());
  const Variable& field = program.variables[use.variable];
  const bool is_a_copy = !program.levels->is_coarsened(std::max(task.level, field.level));
  program.slots.push_back({.name = "window on " + field.name,
                           .kind = field.kind,
                           .scalar_bytes = bytes_of(field.scalar),
                           .components = field.components,
                           .line_axis = 0,
                           .level = task.level,
                           .window = Window{use.variable, use.old, use.map, {}, {}, is_a_copy}});
  return static_cast<int>(program.slots.size()) - 1;
}

void open_window(Program& program, const Task& task, Use& use) {
  use.window = window_slot(program, task, use);
  Slot& slot = program.slots[use.window];
  const Int3 extra = task.points->extra();
  slot.below = largest(slot.below, extra + task.interface.reach.below);
  slot.above = largest(slot.above, extra + task.interface.reach.above + task.overhang());
  if (!slot.window) return;
  slot.window->below = largest(slot.window->below, use.reach.below);
  slot.window->above = largest(slot.window->above, use.reach.above);
}

}  // namespace

void assign_windows(Program& program) {
  for (Phase* phase : program.phases()) {
    for (Task& task : phase->tasks) {
      for (Use& use : task.uses) {
        if (use.is_across_levels && !use.whole) open_window(program, task, use);
      }
    }
  }
}

std::optional<int> Program::holder_of(int slot, const Layout& layout, int block) const {
  const std::optional<Window>& window = slots[slot].window;
  if (!window || window->is_a_copy) return std::nullopt;
  const Variable& field = variables[window->variable];
  const Box seen = slots[slot].stored_around(layout[block].cells);
  for (const int number : layout.within(seen, field.level)) {
    const Block& other = layout[number];
    if (other.owner == layout[block].owner && other.home == layout[block].home &&
        (seen - field.owned_by(layout, number)).empty()) {
      return number;
    }
  }
  return std::nullopt;
}

bool Program::has_array(int slot, const Layout& layout, int block) const {
  const Slot& info = slots[slot];
  if (!info.is_on_the_grid() || info.level != layout[block].level) return false;
  if (info.window && variables[info.window->variable].coarsening)
    return !layout.has_finer_at_home(block);
  return !holder_of(slot, layout, block);
}

Place Program::place_of(const Use& use, const Layout& layout, const Piece& piece, int side) const {
  const Variable& variable = variables[use.variable];
  const int own = variable.slot_at(side, use.old);
  if (use.window < 0) return {own, piece.block};
  if (variable.coarsening && piece.source >= 0) return {own, piece.source, piece.shift};
  const std::optional<int> holder = holder_of(use.window, layout, piece.block);
  return holder ? Place{own, *holder} : Place{use.window, piece.block};
}

}  // namespace selvage
