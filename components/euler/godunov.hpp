// The unsplit Godunov step, and the flux that it lets through one face.
#pragma once

#include <selvage/selvage.hpp>

#include "fluxes.hpp"
#include "profile.hpp"

namespace selvage::components::gas {

struct Scheme {
  Gas gas;
  Vec3 inverse_spacing;  ///< 0 along an axis on which nothing varies.

  /// The step over the spacing.
  KOKKOS_FORCEINLINE_FUNCTION Vec3 reach(const Point& p) const {
    return {p.dt() * inverse_spacing[0], p.dt() * inverse_spacing[1], p.dt() * inverse_spacing[2]};
  }
};

/// The greatest speed at which a cell's neighbours close in on it across `axis`.
template <class Cells>
KOKKOS_FORCEINLINE_FUNCTION double compression_across(const Cells& cells, Int3 cell, int axis) {
  double most = 0;
  SELVAGE_UNROLL
  for (int turn = 1; turn < 3; ++turn) {
    const int across = axis + turn < 3 ? axis + turn : axis + turn - 3;
    most = larger(
        most, speed_beside(cells, cell, across, false) - speed_beside(cells, cell, across, true));
  }
  return most;
}

/// Through one face of a cell. The cell on its other side finds the same bits.
template <class Cells>
KOKKOS_FORCEINLINE_FUNCTION Conserved flux_through(const Gas& gas, const Cells& cells,
                                                   const Profile& own, Int3 cell, int axis,
                                                   bool high, const Vec3& reach) {
  Int3 next = next_to(cell, axis, high);
  const bool counts = cells.counts(next);
  const Profile other(gas, cells, next, reach);
  const Primitive near = own.at_face(axis, high);
  const Primitive far =
      either(counts, other.at_face(axis, !high), image(near, axis, cells.mirror(axis, high)));
  const Primitive& below = high ? near : far;
  const Primitive& above = high ? far : near;

  const double sound = greater_sound(gas, below, above);
  Conserved flux = hllc(gas, below, above, sound, axis);
  if (larger(own.roughness(), counts ? other.roughness() : 0) > 0) {
    const double beyond = compression_across(cells, next, axis);
    const double compression = larger(compression_across(cells, cell, axis), counts ? beyond : 0);
    const Primitive w = gas.primitive(cells.state[cell]);
    const Primitive beside = neighbour(gas, cells, w, cell, axis, high);
    damp_in_shocks(gas, flux, below, above, sound, compression, axis);
    keep_positive(gas, flux, high ? w : beside, high ? beside : w, reach, axis);
  }
  return {flux[0], flux[1], flux[2], flux[3], flux[4]};
}

/// Each cell works out all six of its fluxes, so nothing but the state passes through memory.
template <class Cells>
KOKKOS_FORCEINLINE_FUNCTION void take_step(const Scheme& scheme, const Cells& cells, const Point& p,
                                           const Out<Conserved>& next) {
  const Vec3 reach = scheme.reach(p);
  const Profile own(scheme.gas, cells, p, reach);

  Conserved gain{};
  SELVAGE_UNROLL_ON_CORES
  for (int axis = 0; axis < 3; ++axis) {
    const Conserved in = flux_through(scheme.gas, cells, own, p, axis, false, reach);
    const Conserved out = flux_through(scheme.gas, cells, own, p, axis, true, reach);
    const double weight = pick(axis, reach[0], reach[1], reach[2]);
    SELVAGE_UNROLL
    for (int n = 0; n < 5; ++n) gain[n] += weight * (in[n] - out[n]);
  }
  next[p] = cells.state[p] + gain;
}

struct Step {
  static constexpr HeavyKernel on_gpu{.registers = 168, .writes_past_cache = true};
  Scheme scheme;

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, Out<Conserved> next) const {
    take_step(scheme, CellsOfBox{state}, p, next);
  }
};

struct StepWithinWalls {
  static constexpr HeavyKernel on_gpu{.writes_past_cache = true};
  Scheme scheme;
  Vec<double, 6> mirrors;

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, In<double> inside,
                                  Out<Conserved> next) const {
    take_step(scheme, CellsWithinWalls{state, inside, mirrors}, p, next);
  }
};

/// Through the low face of a cell. A refined domain is always a box.
struct Flux {
  Scheme scheme;

  KOKKOS_FUNCTION Conserved operator()(Point p, int axis, In<Conserved> state) const {
    const CellsOfBox cells{state};
    const Vec3 reach = scheme.reach(p);
    return flux_through(scheme.gas, cells, Profile(scheme.gas, cells, p, reach), p, axis, false,
                        reach);
  }
};

}  // namespace selvage::components::gas
