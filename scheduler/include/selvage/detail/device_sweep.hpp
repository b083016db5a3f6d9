// Runs a kernel over pieces on a device.
#pragma once

#include <selvage/detail/heavy_sweep.hpp>
#include <selvage/detail/paired_sweep.hpp>
#include <selvage/detail/replayed_sweep.hpp>
#include <selvage/detail/tile_sweep.hpp>

#include <algorithm>

namespace selvage::detail {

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
    pieces.template copy_to_ghosts<ThreadMap::depth>(foot, top,
                                                     has_one_result<Views...> ? results : nullptr);
  }
};

template <class... Views, class Kernel>
void sweep_columns(const Kernel& kernel, const Sweep& sweep) {
  using Table = PieceTable<sizeof...(Views)>;
  using Lone = LonePiece<sizeof...(Views)>;
  if (sweep.pieces.size() > 1) {
    using Launch = DeviceSweep<Kernel, Table, true, Views...>;
    Launch{kernel, sweep.frame, sweep.clock, Table::of(sweep)}.launch(sweep);
  } else if (sweep.clock != nullptr) {
    capture_sweep<Views...>(kernel, sweep);
  } else {
    using Launch = DeviceSweep<Kernel, Lone, false, Views...>;
    Launch{kernel, sweep.frame, sweep.clock, Lone::of(sweep)}.launch(sweep);
  }
}

template <class... Views, class Kernel>
void sweep_on_device(const Kernel& kernel, const Sweep& sweep) {
  if constexpr (can_pair<Views...>) {
    if (sweep.pair != nullptr) return sweep_pair<Views...>(kernel, sweep);
  }
  if (sweep.pair != nullptr) throw std::logic_error("it cannot pair steps. Use --reuse off.");
  if (sweep.pieces[0].tiles != nullptr) return sweep_tiles_on_device<Views...>(kernel, sweep);
  if constexpr (is_heavy<Kernel>) {
    sweep_heavy<Views...>(kernel, sweep);
  } else {
    sweep_columns<Views...>(kernel, sweep);
  }
}

}  // namespace selvage::detail
