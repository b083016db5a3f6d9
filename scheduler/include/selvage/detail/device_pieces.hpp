// How a launch on a device finds its pieces.
//
// A stencil is bound by the latency of its loads, so every load that a thread must finish
// before its first real one costs several per cent. A piece launched alone therefore brings its
// box, views and copies as kernel parameters; only small pieces share a table in memory.
#pragma once

#include <selvage/detail/sweep.hpp>

#include <algorithm>

namespace selvage::detail {

/// A piece that travels in the kernel's parameters. A stencil is bound by the latency of its loads,
/// so reading its box from a table in memory costs over 15%.
template <int Arity>
struct LonePiece {
  SweepPiece only;
  Binding views[Arity > 0 ? Arity : 1];
  Copy copies[Sweep::most_device_copies];

  static LonePiece of(const Sweep& sweep) {
    LonePiece lone{sweep.pieces[0], {}, {}};
    std::copy_n(sweep.bindings, Arity, lone.views);
    std::copy_n(sweep.copies + lone.only.first_copy, lone.only.copy_count, lone.copies);
    return lone;
  }

  constexpr int find(unsigned /*group*/) const { return 0; }
  constexpr const SweepPiece& piece(int /*index*/) const { return only; }
  constexpr const Binding* bindings_of(int /*index*/) const { return views; }

  /// Filling the ghosts of an x face in a launch of its own would touch a cache line for each.
  /// `results` are the column's values, if they are still in registers.
  template <int Depth>
  __device__ __forceinline__ void copy_to_ghosts(Int3 foot, int top, const double* results) const {
    if (only.uncopied.contains(foot) && top <= only.uncopied.hi[2]) return;
    // Unrolled, the copies are operands of the instructions. A loop would have to load them.
#pragma unroll
    for (const Copy& copy : copies) {
      const Box& box = copy.box;
      if (!box.contains(Int3{foot[0], foot[1], box.lo[2]})) continue;
      const double* from = copy.from.at<double>(foot);
      double* to = copy.to.at<double>(foot);
      double values[Depth] = {};
      const auto holds = [&](int k) { return foot[2] + k >= box.lo[2] && foot[2] + k < box.hi[2]; };
#pragma unroll
      for (int k = 0; k < Depth; ++k) {
        if (results != nullptr || holds(k)) {
          values[k] = copy.mapped(results != nullptr ? results[k] : from[k * copy.from.plane]);
        }
      }
#pragma unroll
      for (int k = 0; k < Depth; ++k) {
        if (holds(k)) to[k * copy.to.plane] = values[k];
      }
    }
  }
};

template <int Arity>
struct PieceTable {
  const SweepPiece* pieces;
  const Binding* bindings;
  const int* first_pieces;

  static PieceTable of(const Sweep& sweep) {
    return {sweep.device_pieces, sweep.device_bindings, sweep.device_first_pieces};
  }
  /// A binary search would make each thread wait for ten loads in a row.
  constexpr int find(unsigned group) const {
    int index = first_pieces[group / Sweep::groups_per_entry];
    while (pieces[index].threads.end_group() <= group) ++index;
    return index;
  }
  constexpr const SweepPiece& piece(int index) const { return pieces[index]; }
  constexpr const Binding* bindings_of(int index) const { return bindings + index * Arity; }
  template <int Depth>
  constexpr void copy_to_ghosts(Int3 /*foot*/, int /*top*/, const double* /*results*/) const {}
};

}  // namespace selvage::detail
