// The rules that give an upwind sweep the same result on any decomposition.
#include <fmt/format.h>

#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

void check_swept_domain(const Program& program, const Task& task) {
  const Hierarchy& levels = *program.levels;
  if (task.level > 0 && !levels.is_coarsened(task.level))
    refuse(task, "sweeps a refined level", "Sweep level 0 only");
  const BoxSet& domain = task.points->domain();

  // A value across a periodic side is the old one only since its cell waits for the reader.
  const Grid& grid = levels[task.level].grid();
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis] == 0) continue;
    for (const Box& box : domain) {
      const BoxSet lines = box.sliced(axis, grid.cells.lo[axis], grid.cells.hi[axis]);
      if ((lines - domain).empty()) continue;
      refuse(task, fmt::format("sweeps a domain with gaps along the periodic axis {}", "xyz"[axis]),
             "Fill the gaps with boxes, and mark their cells as solid");
    }
  }
}

void check_swept_field(const Program& program, const Task& task, const Use& use) {
  const Variable& field = program.variables[use.variable];
  if (use.mode != Mode::modifies || !field.is_field()) {
    refuse(task, fmt::format("computes '{}' in a sweep", field.name),
           "A sweep only modifies fields. Compute it in another task");
  }
  if (!includes(halo::faces(1), use.reach)) {
    refuse(task, fmt::format("sweeps '{}' with a halo beyond the upwind cells", field.name),
           "Use halo::faces(1)");
  }
  // At an inner corner, one cell would read the mirror image of another that it does not follow.
  const BoxSet& domain = task.points->domain();
  if (field.walls && use.crosses && domain.volume() < domain.bounds().volume()) {
    refuse(task,
           fmt::format("sweeps '{}', which has walls, on a domain that is no box", field.name),
           "Give it extra cells");
  }
}

}  // namespace

void check_upwind_sweeps(const Program& program) {
  for (const Phase* phase : program.phases()) {
    for (const Task& task : phase->tasks) {
      if (!task.is_upwind_sweep) continue;
      check_swept_domain(program, task);
      for (const Use& use : std::span(task.uses).subspan(1)) {  // after the pending octants
        if (use.writes()) check_swept_field(program, task, use);
      }
    }
  }
}

}  // namespace selvage
