#include "taskgraph/model/program.hpp"

#include <algorithm>
#include <set>

namespace selvage {

Box Slot::stored_around(const Box& cells) const {
  const Box box = (coarsening ? (*coarsening)(cells) : cells).grown(below, above);
  if (layer) return layer_at(box, *layer);
  if (window) return window->map(box).grown(window->below, window->above);
  if (kind != VariableKind::line) return box;
  return {{box.lo[line_axis], 0, 0}, {box.hi[line_axis], 1, 1}};
}

bool Variable::has_timed_walls() const {
  return std::ranges::any_of(wall_functions, &detail::WallValues::depends_on_time);
}

BoxSet Variable::owned_by(const Layout& layout, int block) const {
  if (!coarsening) return layout.points_of(*points, block);
  std::vector<Box> boxes;
  for (const Box& fine : layout.points_of(*fine_points, block)) {
    const Box box = coarse_within(fine, coarsening->coarser_by);
    if (!box.empty()) boxes.push_back(box);
  }
  return BoxSet::of_disjoint(std::move(boxes));
}

std::vector<int> Program::blocks_with(const Variable& variable, const Layout& layout,
                                      int rank) const {
  if (variable.kind != VariableKind::particle) return layout.owned_by(rank, variable.level);
  std::vector<int> blocks = layout.on_all_levels_of(rank);
  std::erase_if(blocks, [&](int block) { return levels->is_coarsened(layout[block].level); });
  return blocks;
}

void Use::flatten(const Variable& field, const Box& points, bool along_x) {
  for (int axis = along_x ? 0 : 1; axis < 3 && !writes(); ++axis) {
    if (field.flat[axis] == 0 || points.extent()[axis] > 1) continue;
    std::swap(reach.below[axis], flat_reach.below[axis]);
    std::swap(reach.above[axis], flat_reach.above[axis]);
  }
}

Int3 Task::overhang() const {
  Int3 above = stagger(points->centring());
  for (int axis = 0; axis < 3; ++axis) {
    if (points->level().grid().is_flat(axis)) above[axis] = 0;
  }
  return above;
}

bool Task::has_use(int variable, Mode mode) const {
  return std::any_of(uses.begin(), uses.end(),
                     [&](const Use& use) { return use.variable == variable && use.mode == mode; });
}

bool Task::writes(int variable) const {
  return has_use(variable, Mode::computes) || has_use(variable, Mode::modifies);
}

bool Task::reads_afar() const {
  return is_at_interface() || std::any_of(uses.begin(), uses.end(), [](const Use& use) {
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
        // A coarsened buffer is filled by the phase that reads it.
        if (use.mode != Mode::computes && !variables[use.variable].coarsening)
          read.insert(use.variable);
      }
    }
  }
  return read;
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

}  // namespace selvage
