// The grids of the multigrid methods that sum neighbouring cells.
#pragma once

#include <selvage/solver.hpp>

namespace selvage::solver {

struct MultigridLevel {
  Tasks tasks;
  Int3 reach;  ///< 1 along the axes on which its cells are coupled, else 0.
  Int3 ratio;  ///< To the next level: 1 or 2. The last has only ones.
  int number = 0;
  Box uniform = {};  ///< These cells and their neighbours have equal rows.

  Halo halo() const { return halo::faces(reach); }
  /// A cell holds the couplings to its lower neighbours, so it finds the others above itself.
  Halo halo_above() const { return {{}, reach}; }
};

/// The component's grid, for a constant `k` or for one that is taken to be alike along all axes.
MultigridLevel finest_level(const Tasks& tasks, const Equation& equation);
/// From the component's grid down to one whose cells are not coupled. Each step halves the axes
/// with the strongest couplings, since a smoother that works by points smooths only along those.
std::vector<MultigridLevel> multigrid_hierarchy(const Tasks& tasks, const Equation& equation);

/// Each step halves the two other axes, down to one line along `axis`.
std::vector<MultigridLevel> hierarchy_across(int axis, const MultigridLevel& finest);

}  // namespace selvage::solver
