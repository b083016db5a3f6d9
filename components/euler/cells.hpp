// What a cell finds beside it.
#pragma once

#include <selvage/selvage.hpp>

#include "gas.hpp"

namespace selvage::components::gas {

KOKKOS_FORCEINLINE_FUNCTION Int3 next_to(Int3 cell, int axis, bool high) {
  return cell + unit(axis) * (high ? 1 : -1);
}

/// A domain that is a box, whose ghosts stand for its sides.
struct CellsOfBox {
  const In<Conserved>& state;

  KOKKOS_FORCEINLINE_FUNCTION static bool counts(Int3 /*cell*/) { return true; }
  KOKKOS_FORCEINLINE_FUNCTION static double mirror(int /*axis*/, bool /*high*/) { return 1; }
};

/// Any domain. At an inward corner one ghost lies behind several walls, and cannot be the mirror
/// image for all of them. So no ghost beyond a wall counts, and each cell makes its own images.
struct CellsWithinWalls {
  const In<Conserved>& state;
  const In<double>& inside;       ///< 1 in the domain and 0 beyond it.
  const Vec<double, 6>& mirrors;  ///< By face: an image's factor on the velocity across it.

  KOKKOS_FORCEINLINE_FUNCTION bool counts(Int3 cell) const { return inside[cell] > 0; }
  KOKKOS_FORCEINLINE_FUNCTION double mirror(int axis, bool high) const {
    return high ? pick(axis, mirrors[1], mirrors[3], mirrors[5])
                : pick(axis, mirrors[0], mirrors[2], mirrors[4]);
  }
};

KOKKOS_FORCEINLINE_FUNCTION Primitive image(const Primitive& w, int axis, double mirror) {
  return {w[0], axis == 0 ? mirror * w[1] : w[1], axis == 1 ? mirror * w[2] : w[2],
          axis == 2 ? mirror * w[3] : w[3], w[4]};
}

/// Of a cell whose own state is `w`.
template <class Cells>
KOKKOS_FORCEINLINE_FUNCTION Primitive neighbour(const Gas& gas, const Cells& cells,
                                                const Primitive& w, Int3 cell, int axis,
                                                bool high) {
  Int3 next = next_to(cell, axis, high);
  return either(cells.counts(next), gas.primitive(cells.state[next]),
                image(w, axis, cells.mirror(axis, high)));
}

}  // namespace selvage::components::gas
