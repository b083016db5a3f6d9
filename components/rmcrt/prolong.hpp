// The kernels that bring the results of level 0 to a finer level.
#pragma once

#include <selvage/views.hpp>

#include <Kokkos_Macros.hpp>
#include <cmath>

#include "settings.hpp"

namespace selvage::components::radiation {

/// As in Uintah, a wall counts as a cell whose results are 0.
struct Prolong {
  Int3 ratio;
  bool is_linear;

  KOKKOS_FUNCTION void operator()(Point p, In<double> coarse_div_q, In<double> coarse_incident,
                                  InOut<double> div_q, InOut<double> incident) const {
    const Int3 parent = coarse_index(p, ratio);
    Vec3 shift{};  // from the parent's centre, in its widths
    for (int axis = 0; axis < 3; ++axis) {
      const int part = p[axis] - parent[axis] * ratio[axis];
      shift[axis] = is_linear ? (part + 0.5) / ratio[axis] - 0.5 : 0;
    }
    div_q[p] = at(coarse_div_q, parent, shift);
    incident[p] = at(coarse_incident, parent, shift);
  }

  KOKKOS_FORCEINLINE_FUNCTION static double at(const In<double>& field, Int3 cell, Vec3 shift) {
    double value = 0;
    SELVAGE_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      Int3 neighbour = cell;
      double weight = 1;
      SELVAGE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const bool is_across = ((corner >> axis) & 1) != 0;
        if (is_across) neighbour[axis] += shift[axis] < 0 ? -1 : 1;
        weight *= is_across ? std::abs(shift[axis]) : 1 - std::abs(shift[axis]);
      }
      value += weight * field[neighbour];
    }
    return value;
  }
};

struct ClearInWalls {
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type, InOut<double> div_q,
                                  InOut<double> incident) const {
    if (type[p] == flow_cell) return;
    div_q[p] = 0;
    incident[p] = 0;
  }
};

/// A wall takes the flux of the coarse one that faces the same way, which may be a cell off. Where
/// the coarse level has none, the light counts as the same from all directions.
struct ProlongWallFlux {
  Int3 ratio;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type, In<Radiation::WallFlux> coarse,
                                  In<double> coarse_incident,
                                  InOut<Radiation::WallFlux> flux) const {
    const Int3 parent = coarse_index(p, ratio);
    for (int n = 0; n < 6; ++n) {
      const Int3 out = outward(static_cast<Face>(n));
      double found = 0;
      if (type[p] == flow_cell && type[p + out] != flow_cell) {
        found = coarse.component(parent, n);
        if (found == 0) found = coarse.component(parent - out, n);
        if (found == 0) found = coarse.component(parent + out, n);
        if (found == 0) found = coarse_incident[parent] / 4;
      }
      flux[p][n] = found;
    }
  }
};

}  // namespace selvage::components::radiation
