// Runs a kernel over pieces on a device.
//
// A stencil there is bound by the latency of its loads, so every load that a thread must finish
// before its first real one costs several per cent. A piece launched alone therefore brings its
// box, views and copies as kernel parameters; only small pieces share a table in memory.
#pragma once

#include <selvage/detail/paired_sweep.hpp>
#include <selvage/detail/replayed_sweep.hpp>
#include <selvage/detail/tile_sweep.hpp>

#include <algorithm>

namespace selvage::detail {

template <int Arity>
struct LonePiece {
  SweepPiece only;
  Binding views[Arity > 0 ? Arity : 1];
  Copy copies[Sweep::most_device_copies];

  constexpr int find(unsigned /*group*/) const { return 0; }
  constexpr const SweepPiece& piece(int /*index*/) const { return only; }
  constexpr const Binding* bindings_of(int /*index*/) const { return views; }

  /// Filling the ghosts of an x face in a launch of its own would touch a cache line for each.
  /// `results` are the column's values, if they are still in registers.
  __device__ __forceinline__ void copy_to_ghosts(Int3 foot, int top, const double* results) const {
    if (only.uncopied.contains(foot) && top <= only.uncopied.hi[2]) return;
    // Unrolled, the copies are operands of the instructions. A loop would have to load them.
#pragma unroll
    for (const Copy& copy : copies) {
      const Box& box = copy.box;
      if (!box.contains(Int3{foot[0], foot[1], box.lo[2]})) continue;
      const double* from = copy.from.at<double>(foot);
      double* to = copy.to.at<double>(foot);
      double values[ThreadMap::depth] = {};
      const auto holds = [&](int k) { return foot[2] + k >= box.lo[2] && foot[2] + k < box.hi[2]; };
#pragma unroll
      for (int k = 0; k < ThreadMap::depth; ++k) {
        if (results != nullptr || holds(k)) {
          values[k] = copy.mapped(results != nullptr ? results[k] : from[k * copy.from.plane]);
        }
      }
#pragma unroll
      for (int k = 0; k < ThreadMap::depth; ++k) {
        if (holds(k)) to[k * copy.to.plane] = values[k];
      }
    }
  }
};

template <int Arity>
struct PieceTable {
  const SweepPiece* pieces;
  const Binding* bindings;
  int count;

  constexpr int find(unsigned group) const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (pieces[middle].threads.first_group() <= group ? low : high) = middle;
    }
    return low;
  }
  constexpr const SweepPiece& piece(int index) const { return pieces[index]; }
  constexpr const Binding* bindings_of(int index) const { return bindings + index * Arity; }
  constexpr void copy_to_ghosts(Int3 /*foot*/, int /*top*/, const double* /*results*/) const {}
};

/// Only a `Replayable` sweep can take its clock from memory, since that slows a stencil by 3%.
template <class Kernel, class Pieces, bool Replayable, class... Views>
struct DeviceSweep {
  Kernel kernel;
  Frame frame;
  const Clock* clock;
  Pieces pieces;
  unsigned first_group = 0;
  unsigned threads = 0;

  __device__ void operator()(unsigned thread) const {
    if (gridDim.x * blockDim.x * blockDim.y < threads) __trap();
    run(thread, DeviceArgument<Views>()...);
    // Kokkos calls this in a loop that turns once. Ending the thread here lets the compiler drop
    // that loop, which makes a stencil 2 to 3% faster. The trap guards that assumption.
    asm volatile("exit;");
    __builtin_unreachable();
  }

  void launch(const Sweep& sweep) {
    constexpr unsigned most_groups = 1U << 22;  // keeps thread numbers within 32 bits
    const unsigned end = sweep.pieces.back().threads.end_group();
    for (; first_group < end; first_group += most_groups) {
      threads = std::min(end - first_group, most_groups) * ThreadMap::group_size;
      sweep.queue->launch_on_device(*sweep.label, threads, *this);
    }
  }

 private:
  __device__ __forceinline__ void run(unsigned column, DeviceArgument<Views>... arguments) const {
    const unsigned group = first_group + (column >> ThreadMap::group_bits);
    const int index = pieces.find(group);
    const Box box = pieces.piece(index).box;
    const Int3 foot = pieces.piece(index).threads.foot(group, column % ThreadMap::group_size);
    if (foot[0] < box.lo[0] || foot[0] >= box.hi[0] || foot[1] >= box.hi[1]) return;

    const int top = std::min(foot[2] + ThreadMap::depth, box.hi[2]);
    const Frame now = Replayable && clock != nullptr ? at_clock(frame, clock) : frame;
    double results[ThreadMap::depth] = {};
    run_column(kernel, now, foot, top, pieces.bindings_of(index), results,
               std::index_sequence_for<Views...>{}, arguments...);
    pieces.copy_to_ghosts(foot, top, has_one_result<Views...> ? results : nullptr);
  }
};

template <class... Views, class Kernel>
void sweep_on_device(const Kernel& kernel, const Sweep& sweep) {
  constexpr int arity = sizeof...(Views);
  if constexpr (can_pair<Views...>) {
    if (sweep.pair != nullptr) return sweep_pair<Views...>(kernel, sweep);
  }
  if (sweep.pair != nullptr) throw std::logic_error("it cannot pair steps. Use --reuse off.");
  if (sweep.pieces[0].tiles != nullptr) return sweep_tiles_on_device<Views...>(kernel, sweep);
  if (sweep.pieces.size() > 1) {
    const PieceTable<arity> table{sweep.device_pieces, sweep.device_bindings,
                                  static_cast<int>(sweep.pieces.size())};
    using Launch = DeviceSweep<Kernel, PieceTable<arity>, true, Views...>;
    Launch{kernel, sweep.frame, sweep.clock, table}.launch(sweep);
    return;
  }
  if (sweep.clock != nullptr) return capture_sweep<Views...>(kernel, sweep);
  LonePiece<arity> lone{sweep.pieces[0], {}, {}};
  std::copy_n(sweep.bindings, arity, lone.views);
  std::copy_n(sweep.copies + lone.only.first_copy, lone.only.copy_count, lone.copies);
  using Launch = DeviceSweep<Kernel, LonePiece<arity>, false, Views...>;
  Launch{kernel, sweep.frame, sweep.clock, lone}.launch(sweep);
}

}  // namespace selvage::detail
