// Limits on the step size that several components share.
#pragma once

#include <selvage/selvage.hpp>

#include <cmath>
#include <stdexcept>

namespace selvage::components {

/// Forward Euler on the 7-point Laplacian is stable up to this step.
inline double diffusion_limit(const Grid& grid, double diffusivity) {
  Vec3 inverse{};
  for (int axis = 0; axis < 3; ++axis) {
    const bool varies = grid.periodic[axis] == 0 || grid.cells.extent()[axis] > 1;
    inverse[axis] = varies ? 1 / grid.spacing[axis] : 0;
  }
  return 1 / (2 * diffusivity * dot(inverse, inverse));
}

/// For a kernel over reductions alone. Some cell of this plane exists in a domain of any shape.
inline Where on_few_cells(const Grid& grid) {
  const Box& cells = grid.cells;
  return on(region::within({cells.sliced(0, cells.lo[0], cells.lo[0] + 1)}), Centring::cell);
}

/// Contributed to the next step's size, it wins the minimum, and `checked_step` ends the run.
inline constexpr double unstable_step = -2;

/// Finishes the reduction that proposes the step size.
inline double checked_step(double proposal) {
  if (proposal != unstable_step) return proposal;
  throw std::runtime_error(
      "the step is longer than the method's stability limit. Set <timestep_multiplier> to 1 or "
      "less, and <delt_min> to 0.");
}

/// The rules of <Time> may lengthen a step, which is stable up to `headroom` times its proposal.
struct CheckStep {
  double headroom;
  KOKKOS_FUNCTION void operator()(Point p, double proposal, double& next) const {
    if (p.dt() > headroom * proposal) next = unstable_step;
  }
};

}  // namespace selvage::components
