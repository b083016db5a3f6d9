// The unsplit Godunov step, and the flux that it lets through one face.
#pragma once

#include <selvage/selvage.hpp>

#include "hllc.hpp"
#include "profile.hpp"
#include "rough_flow.hpp"
#include "step_size.hpp"

namespace selvage::components::gas {

struct Scheme {
  Gas gas;
  Vec3 inverse_spacing;  ///< 0 along an axis on which nothing varies.

  /// The step over the spacing.
  KOKKOS_FORCEINLINE_FUNCTION Vec3 reach(const Point& p) const {
    return {p.dt() * inverse_spacing[0], p.dt() * inverse_spacing[1], p.dt() * inverse_spacing[2]};
  }
};

/// Through one face of a cell. The cell on its other side finds the same bits.
template <class Cells>
KOKKOS_FORCEINLINE_FUNCTION Conserved flux_through(const Gas& gas, const Cells& cells,
                                                   const Profile& own, Int3 cell, int axis,
                                                   bool high, const Vec3& reach) {
  // GCC keeps a const struct in memory, and then does not vectorise.
  Int3 next = next_to(cell, axis, high);
  const bool counts = cells.counts(next);
  Profile other(gas, cells, next, reach);
  Primitive near = own.at_face(axis, high);
  Primitive far =
      either(counts, other.at_face(axis, !high), image(near, axis, cells.mirror(cell, axis, high)));
  Conserved flux = hllc(gas, either(high, near, far), either(high, far, near), axis);
  // The only branch, since each keeps a GPU from overlapping its loads with its arithmetic. On a
  // core GCC turns it into selections, with the same bits.
  if (larger(own.roughness(), counts ? other.roughness() : 0) > 0) {
    const double compression =
        larger(own.compression_across(axis), counts ? other.compression_across(axis) : 0);
    damp_in_shocks(gas, flux, either(high, near, far), either(high, far, near), compression, axis);
    Primitive w = gas.primitive(cells.state[cell]);
    Primitive beside = neighbour(gas, cells, w, cell, axis, high);
    keep_positive(gas, flux, either(high, w, beside), either(high, beside, w), reach, axis);
  }
  return {flux[0], flux[1], flux[2], flux[3], flux[4]};
}

/// Through the low face of a cell, in a domain that is a box.
struct Flux {
  Scheme scheme;

  KOKKOS_FUNCTION Conserved operator()(Point p, int axis, In<Conserved> state) const {
    const CellsOfBox cells{state};
    const Vec3 reach = scheme.reach(p);
    return flux_through(scheme.gas, cells, Profile(scheme.gas, cells, p, reach), p, axis, false,
                        reach);
  }
};

/// Each flux is found once, and stored at the index of the cell above its face.
struct LowFluxes {
  static constexpr HeavyKernel on_gpu{.registers = 168};
  Scheme scheme;

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, Out<Conserved> x, Out<Conserved> y,
                                  Out<Conserved> z) const {
    CellsOfBox cells{state};
    Vec3 reach = scheme.reach(p);
    Profile own(scheme.gas, cells, p, reach);
    x[p] = flux_through(scheme.gas, cells, own, p, 0, false, reach);
    y[p] = flux_through(scheme.gas, cells, own, p, 1, false, reach);
    z[p] = flux_through(scheme.gas, cells, own, p, 2, false, reach);
  }
};

/// Likewise for the extra cells beyond one high side.
struct SideFlux {
  static constexpr HeavyKernel on_gpu{};
  Flux flux;
  int axis;

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, Out<Conserved> stored) const {
    stored[p] = flux(p, axis, state);
  }
};

struct StoredFlux {
  KOKKOS_FUNCTION Conserved operator()(Point p, int axis, In<Conserved> x, In<Conserved> y,
                                       In<Conserved> z) const {
    if (axis == 0) return x[p];
    return axis == 1 ? y[p] : z[p];
  }
};

/// It waits for memory, so it proposes the next step for free, unless a later task changes the
/// state.
struct ApplyFluxes {
  static constexpr HeavyKernel on_gpu{.registers = 128};
  Scheme scheme;
  ProposeStep proposal;
  bool is_final;

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, In<Conserved> x, In<Conserved> y,
                                  In<Conserved> z, Out<Conserved> next, double& step) const {
    Vec3 reach = scheme.reach(p);
    Conserved after =
        state[p] + (reach[0] * (x[p] - x[p + unit(0)]) + reach[1] * (y[p] - y[p + unit(1)]) +
                    reach[2] * (z[p] - z[p + unit(2)]));
    next[p] = after;
    const double size = proposal.step_for(after);
    step = is_final ? size : HUGE_VAL;
  }
};

template <class Cells>
KOKKOS_FORCEINLINE_FUNCTION void add_gain(const Gas& gas, const Cells& cells, const Profile& own,
                                          Int3 cell, int axis, const Vec3& reach, Conserved& gain) {
  Conserved in = flux_through(gas, cells, own, cell, axis, false, reach);
  Conserved out = flux_through(gas, cells, own, cell, axis, true, reach);
  const double weight = pick(axis, reach[0], reach[1], reach[2]);
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) gain[n] += weight * (in[n] - out[n]);
}

/// In a domain that is no box, takes the step again for the cells that have read a ghost.
struct StepNearWalls {
  static constexpr HeavyKernel on_gpu{};
  Scheme scheme;

  KOKKOS_FUNCTION static bool is_near_wall(Int3 cell, const In<Marks>& marks) {
    Marks common = 1;
    for (int first = 0; first < 6; ++first) {
      const Int3 next = cell + outward(static_cast<Face>(first));
      common &= marks[next];
      for (int second = first; second < 6; ++second) {
        common &= marks[next + outward(static_cast<Face>(second))];
      }
    }
    return common == 0;
  }

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, In<Marks> marks,
                                  InOut<Conserved> next) const {
    if (!is_near_wall(p, marks)) return;
    const CellsWithinWalls cells{state, marks};
    const Vec3 reach = scheme.reach(p);
    const Profile own(scheme.gas, cells, p, reach);
    Conserved gain{};
    for (int axis = 0; axis < 3; ++axis) add_gain(scheme.gas, cells, own, p, axis, reach, gain);
    next[p] = state[p] + gain;
  }
};

}  // namespace selvage::components::gas
