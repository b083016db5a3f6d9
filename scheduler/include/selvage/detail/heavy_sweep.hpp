// Runs a heavy kernel over pieces on a GPU, with a thread for each point.
//
// It is a plain CUDA launch, since Kokkos picks the size of a block itself.
#pragma once

#include <selvage/detail/device_column.hpp>
#include <selvage/detail/device_pieces.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/heavy_kernel.hpp>

#include <algorithm>
#include <bit>

namespace selvage::detail {

/// Blocks of a single warp are 4% slower.
inline constexpr unsigned heavy_block_size = 128;

struct PointOfPiece {
  int piece;
  Int3 point;  ///< It may lie outside the piece.
};

/// Gives each block a stretch of one row of a lone piece. The blocks then follow the order of
/// memory, and all but the last term of each address is the same for a whole warp.
/// A heavy kernel has few warps to hide the instructions before its first load, so this gains 3% to
/// 7%.
class AlongRows {
 public:
  /// Shorter rows would leave most of a warp idle. In a plane, a kernel's neighbours are all in the
  /// next rows, and it gains more from a block that shares those.
  static bool suits(const Box& box) {
    const Int3 extent = box.extent();
    return extent[0] > warp_size / 2 && (extent[1] == 1 || extent[2] > 1) &&
           std::max(extent[1], extent[2]) <= most_blocks_across;
  }

  explicit AlongRows(const Sweep& sweep) : origin_(sweep.pieces[0].threads.foot(0, 0)) {
    const Int3 extent = sweep.pieces[0].box.hi - origin_;
    const int stretches = (extent[0] - 1) / static_cast<int>(heavy_block_size) + 1;
    blocks_ = dim3(stretches, extent[1], extent[2]);
    threads_ = ((extent[0] - 1) / (stretches * warp_size) + 1) * warp_size;
  }
  dim3 blocks() const { return blocks_; }
  unsigned threads() const { return threads_; }

  template <class Pieces>
  __device__ __forceinline__ PointOfPiece find(const Pieces& /*pieces*/) const {
    return {0, origin_ + Int3{static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
                              static_cast<int>(blockIdx.y), static_cast<int>(blockIdx.z)}};
  }

 private:
  static constexpr int warp_size = 32;
  static constexpr int most_blocks_across = 65535;  // CUDA's limit along y and z

  Int3 origin_;
  dim3 blocks_;
  unsigned threads_;
};

/// Assigns the points of each `ThreadMap` group to several blocks, plane by plane, or those of a
/// dense group to one.
class ByGroups {
 public:
  explicit ByGroups(const Sweep& sweep)
      : groups_(sweep.pieces.back().threads.end_group()),
        is_dense_(sweep.pieces.back().threads.is_dense()),
        group_bits_(std::ranges::all_of(sweep.pieces, is_a_plane) ? plane_bits : column_bits) {}

  dim3 blocks() const { return is_dense_ ? groups_ : groups_ << group_bits_; }
  unsigned threads() const { return heavy_block_size; }

  template <class Pieces>
  __device__ __forceinline__ PointOfPiece find(const Pieces& pieces) const {
    const unsigned group = is_dense_ ? blockIdx.x : blockIdx.x >> group_bits_;
    const int index = pieces.find(group);
    const ThreadMap& map = pieces.piece(index).threads;
    if (is_dense_) return {index, map.point(group, threadIdx.x)};
    const unsigned lane = blockIdx.x % per_plane * heavy_block_size + threadIdx.x;
    const unsigned plane = (blockIdx.x - (group << group_bits_)) / per_plane;
    return {index, map.foot(group, lane) + unit(2) * static_cast<int>(plane)};
  }

 private:
  static_assert(ThreadMap::dense_group_size == heavy_block_size);
  static constexpr unsigned per_plane = ThreadMap::group_size / heavy_block_size;
  static constexpr int plane_bits = std::countr_zero(per_plane);
  static constexpr int column_bits = std::countr_zero(per_plane * ThreadMap::depth);

  static bool is_a_plane(const SweepPiece& piece) { return piece.box.extent()[2] == 1; }

  unsigned groups_;
  bool is_dense_;
  int group_bits_;  // of the number of blocks in a group
};

template <class View, bool WritesPastCache>
class HeavyArgument : public DeviceArgument<View> {};

/// The kernel writes to registers, since a reference cannot carry the hint that these stores do.
template <class T>
  requires(!std::is_array_v<T>)
class HeavyArgument<Out<T>, true> {
 public:
  __device__ __forceinline__ Out<T> open(const Binding& centred) {
    to_ = centred;
    return Out<T>({.data = values_, .component = 1, .origin = centred.origin});
  }
  __device__ __forceinline__ void keep(int /*place*/) const {}
  template <int Count>
  __device__ __forceinline__ void close() const {
#pragma unroll
    for (int n = 0; n < components_of<T>; ++n) {
      __stcs(static_cast<ComponentOf<T>*>(to_.data) + n * to_.component, values_[n]);
    }
  }

 private:
  Binding to_;
  ComponentOf<T> values_[components_of<T>] = {};
};

template <class Kernel, class Assigner, class Pieces, class... Views>
struct HeavySweep {
  static constexpr int registers = Kernel::on_gpu.registers;
  static constexpr unsigned resident_blocks = 65536 / (heavy_block_size * registers);

  const Clock* clock;
  Assigner assigner;
  Kernel kernel;
  Frame frame;
  Pieces pieces;

  __device__ __forceinline__ void run() const {
    run(std::index_sequence_for<Views...>{},
        HeavyArgument<Views, Kernel::on_gpu.writes_past_cache>()...);
  }

 private:
  template <std::size_t... N, class... Arguments>
  __device__ __forceinline__ void run(std::index_sequence<N...> /*order*/,
                                      Arguments... arguments) const {
    const auto [index, point] = assigner.find(pieces);
    const Box box = pieces.piece(index).box;
    if (!box.contains(point)) return;
    [[maybe_unused]] const Binding views[] = {
        FieldView<Views>::centred(pieces.bindings_of(index)[N], point)..., Binding{}};
    constexpr int ahead = Kernel::on_gpu.planes_ahead;
    if (ahead > 0 && point[2] + ahead < box.hi[2]) (prefetch<Views>(views[N], ahead), ...);

    const Frame now = clock != nullptr ? at_clock(frame, clock) : frame;
    kernel(Point(point, now), arguments.open(views[N])...);
    (arguments.keep(0), ...);
    (arguments.template close<1>(), ...);
    pieces.template copy_to_ghosts<1>(point, point[2] + 1, nullptr);
  }

  template <class View>
  __device__ __forceinline__ static void prefetch(const Binding& centred, int planes) {
    if constexpr (FieldView<View>::is_only_read) {
      const auto* first = static_cast<const typename View::Component*>(centred.data);
#pragma unroll
      for (int n = 0; n < View::components; ++n) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(first + planes * centred.plane +
                                                      n * centred.component));
      }
    }
  }
};

template <class Heavy>
__global__ void __launch_bounds__(heavy_block_size, Heavy::resident_blocks)
    heavy_sweep(const Heavy sweep) {
  sweep.run();
}

template <class Assigner, class Pieces, class... Views, class Kernel>
void launch_heavy(const Kernel& kernel, const Sweep& sweep) {
  const HeavySweep<Kernel, Assigner, Pieces, Views...> heavy{sweep.clock, Assigner(sweep), kernel,
                                                             sweep.frame, Pieces::of(sweep)};
  sweep.queue->launch_plain(*sweep.label, [&](cudaStream_t stream) {
    heavy_sweep<<<heavy.assigner.blocks(), heavy.assigner.threads(), 0, stream>>>(heavy);
  });
}

template <class... Views, class Kernel>
void sweep_heavy(const Kernel& kernel, const Sweep& sweep) {
  if (sweep.pieces.size() > 1) {
    launch_heavy<ByGroups, PieceTable<sizeof...(Views)>, Views...>(kernel, sweep);
  } else if (AlongRows::suits(sweep.pieces[0].box)) {
    launch_heavy<AlongRows, LonePiece<sizeof...(Views)>, Views...>(kernel, sweep);
  } else {
    launch_heavy<ByGroups, LonePiece<sizeof...(Views)>, Views...>(kernel, sweep);
  }
}

}  // namespace selvage::detail
