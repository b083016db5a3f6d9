// Runs a heavy kernel over pieces on a GPU, with a thread for each point.
//
// It is a plain CUDA launch, since Kokkos picks the size of a block itself.
#pragma once

#include <selvage/detail/device_column.hpp>
#include <selvage/detail/device_pieces.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/heavy_kernel.hpp>

namespace selvage::detail {

/// The points of a `ThreadMap`'s group go to several blocks, plane by plane.
template <class Kernel, class Pieces, class... Views>
struct HeavySweep {
  static constexpr int registers = Kernel::on_gpu.registers;
  static_assert(registers >= 32 && registers <= 255, "a GPU thread has 32 to 255 registers");

  static constexpr unsigned block_size = 128;
  static constexpr unsigned resident_blocks = 65536 / (block_size * registers);
  static constexpr unsigned blocks_per_plane = ThreadMap::group_size / block_size;
  static constexpr unsigned blocks_per_group = blocks_per_plane * ThreadMap::depth;

  const Clock* clock;
  Kernel kernel;
  Frame frame;
  Pieces pieces;

  __device__ __forceinline__ void run(DeviceArgument<Views>... arguments) const {
    const unsigned group = blockIdx.x / blocks_per_group;
    const unsigned lane = blockIdx.x % blocks_per_plane * block_size + threadIdx.x;
    const int index = pieces.find(group);
    Int3 point = pieces.piece(index).threads.foot(group, lane);
    point[2] += static_cast<int>(blockIdx.x % blocks_per_group / blocks_per_plane);
    if (!pieces.piece(index).box.contains(point)) return;

    double result[1] = {};
    run_column(kernel, clock != nullptr ? at_clock(frame, clock) : frame, point, point[2] + 1,
               pieces.bindings_of(index), result, std::index_sequence_for<Views...>{},
               arguments...);
    pieces.template copy_to_ghosts<1>(point, point[2] + 1,
                                      has_one_result<Views...> ? result : nullptr);
  }
};

template <class Heavy, class... Views>
__global__ void __launch_bounds__(Heavy::block_size, Heavy::resident_blocks)
    heavy_sweep(const Heavy sweep) {
  sweep.run(DeviceArgument<Views>()...);
}

template <class Pieces, class... Views, class Kernel>
void launch_heavy(const Kernel& kernel, const Sweep& sweep) {
  using Heavy = HeavySweep<Kernel, Pieces, Views...>;
  const Heavy heavy{sweep.clock, kernel, sweep.frame, Pieces::of(sweep)};
  const unsigned blocks = sweep.pieces.back().threads.end_group() * Heavy::blocks_per_group;
  sweep.queue->launch_plain(*sweep.label, [&](cudaStream_t stream) {
    heavy_sweep<Heavy, Views...><<<blocks, Heavy::block_size, 0, stream>>>(heavy);
  });
}

template <class... Views, class Kernel>
void sweep_heavy(const Kernel& kernel, const Sweep& sweep) {
  if (sweep.pieces.size() > 1) {
    launch_heavy<PieceTable<sizeof...(Views)>, Views...>(kernel, sweep);
  } else {
    launch_heavy<LonePiece<sizeof...(Views)>, Views...>(kernel, sweep);
  }
}

}  // namespace selvage::detail
