// Each cell holds the octants that it still awaits. An upwind sweep goes by those alone, and so is
// right for any pieces, in any order.
#pragma once

#include <selvage/octant.hpp>
#include <selvage/unroll.hpp>
#include <selvage/views.hpp>

namespace selvage::detail {

/// A bit for each.
using Octants = std::int32_t;

constexpr Octants bit_of(Octant octant) { return 1 << octant.number; }

/// The index that lies so many `steps` from where the octant enters the box.
constexpr Int3 downwind_in(const Box& box, Octant octant, Int3 steps) {
  const auto along = [&](int axis) {
    return octant.sign(axis) > 0 ? box.lo[axis] + steps[axis] : box.hi[axis] - 1 - steps[axis];
  };
  return {along(0), along(1), along(2)};
}

template <class Kernel>
struct UpwindKernel {
  Kernel functor;
  Box domain;  ///< Nothing waits for a cell beyond it, not even across a periodic side.

  /// Whether the octant has passed the upwind neighbours along the axes from `first_axis` on.
  SELVAGE_FUNCTION bool is_ready(const Binding& pending, Int3 cell, Octant octant,
                                 int first_axis) const {
    Octants awaited = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Int3 upwind = cell + octant.upwind(axis);
      if (axis >= first_axis && upwind[axis] >= domain.lo[axis] && upwind[axis] < domain.hi[axis])
        awaited |= *pending.at<Octants>(upwind);
    }
    return (awaited & bit_of(octant)) == 0;
  }

  /// Calls `take(cell)` for those of so many cells along x that are pending, until one must wait.
  template <class Take>
  SELVAGE_FUNCTION void along_row(const Binding& pending, Int3 cell, int count, Octant octant,
                                  const Take& take) const {
    SELVAGE_KEEP_LOOP
    for (int n = 0; n < count; ++n, cell[0] += octant.sign(0)) {
      if ((*pending.at<Octants>(cell) & bit_of(octant)) == 0) continue;
      if (!is_ready(pending, cell, octant, n == 0 ? 0 : 1)) return;
      take(cell);
    }
  }
};

}  // namespace selvage::detail
