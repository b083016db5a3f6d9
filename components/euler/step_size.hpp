// The size of the next step. Its reduction also reports a step that has failed.
#pragma once

#include <selvage/selvage.hpp>

#include <algorithm>
#include <stdexcept>

#include "gas.hpp"

namespace selvage::components::gas {

/// In place of a size. The cause is below its effect, and so wins.
inline constexpr double not_positive = -1;
inline constexpr double too_long = -2;

struct ProposeStep {
  Gas gas;
  Vec3 weights;

  KOKKOS_FORCEINLINE_FUNCTION double step_for(const Conserved& state) const {
    const Primitive w = gas.primitive(state);
    const double longest = 1 / courant(w, std::sqrt(gas.gamma * w[4] * (1 / w[0])), weights);
    const double size = smaller(w[0], w[4]) > 0 ? longest : not_positive;
    return size > 0 ? size : not_positive;
  }
  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, double& step) const {
    step = step_for(state[p]);
  }
};

/// The <Time> block may have lengthened the step beyond its proposal.
struct CheckStep {
  double cfl;

  KOKKOS_FUNCTION void operator()(Point p, double proposed, double& step) const {
    if (p.dt() * cfl > proposed * (1 + 1e-9)) step = too_long;
  }
};

inline double next_step(const StepEnd& end, double proposal) {
  if (proposal < 0) {
    throw std::runtime_error(
        "step " + std::to_string(end.step) +
        (proposal == too_long
             ? " had a Courant number above 1, which is unstable. Lower <delt_min> or "
               "<override_restart_delt>."
             : " has left a density or pressure that is not positive. Lower <cfl>, use "
               "<useLockStep> on a refined grid, or raise a pressure that is lost in rounding "
               "beside the kinetic energy."));
  }
  // The waves that a jump in the first state sets off are faster than any of its cells tells.
  constexpr double steps_to_full_size = 5;
  return proposal * std::min(1.0, static_cast<double>(end.step + 1) / steps_to_full_size);
}

/// It is 0 along a periodic axis of one cell, on which nothing varies.
inline Vec3 cells_in_a_length(const Grid& grid) {
  Vec3 cells{};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.periodic[axis] != 0 && grid.cells.extent()[axis] == 1) continue;
    cells[axis] = 1 / grid.spacing[axis];
  }
  return cells;
}

/// The most cells, on any level there may be, that a unit speed crosses in one of that level's
/// steps, for a unit step of level 0.
inline Vec3 cells_crossed(const Tasks& tasks) {
  Vec3 most{};
  for (const GridLevel& level : tasks.levels()) {
    const Vec3 cells = cells_in_a_length(level.grid);
    for (int axis = 0; axis < 3; ++axis) {
      most[axis] = std::max(most[axis], cells[axis] / level.substeps);
    }
  }
  return most;
}

}  // namespace selvage::components::gas
