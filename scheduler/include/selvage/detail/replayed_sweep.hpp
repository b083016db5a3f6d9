// Runs a kernel over one small piece, within a CUDA graph.
//
// Such a launch lasts a few microseconds, of which each cache line of its parameters and each few
// dozen instructions take a thirtieth. So it is a plain CUDA launch, whose three-dimensional grid
// spares the index arithmetic, and its copies are packed tightly.
#pragma once

#include <selvage/detail/device_column.hpp>
#include <selvage/detail/queue.hpp>

#include <algorithm>
#include <bit>

namespace selvage::detail {

template <class Kernel, class... Views>
struct ReplayedSweep {
  static constexpr int depth = 4;
  static constexpr unsigned group_size = 256;

  /// An array of doubles. `first` lies at the low corner of its copy's box.
  struct Array {
    double* first;
    std::int64_t plane;
    int row;

    constexpr double& operator[](Int3 p) const {
      return first[p[0] + std::int64_t{row} * p[1] + plane * p[2]];
    }
  };
  struct Reach {
    Int3 lo;
    Vec<unsigned, 3> extent;
  };
  struct Target {
    Array to;
    double scale;
    double offset;
  };

  Box box;
  const Clock* clock;
  int copy_count;
  Binding views[std::max<std::size_t>(sizeof...(Views), 1)];
  Kernel kernel;
  Frame frame;
  Reach reaches[Sweep::most_device_copies];
  Target targets[Sweep::most_device_copies];
  Array sources[Sweep::most_device_copies];

  __device__ __forceinline__ void run(DeviceArgument<Views>... arguments) const {
    const Int3 foot =
        box.lo + Int3{static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
                      static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y),
                      static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z) * depth};
    if (foot[0] >= box.hi[0] || foot[1] >= box.hi[1] || foot[2] >= box.hi[2]) return;
    double results[depth] = {};
    run_column(kernel, at_clock(frame, clock), foot, std::min(foot[2] + depth, box.hi[2]), views,
               results, std::index_sequence_for<Views...>{}, arguments...);
#pragma unroll
    for (int n = 0; n < Sweep::most_device_copies; ++n) {
      if (n == copy_count) return;
      copy_to_ghosts(n, foot - reaches[n].lo, results);
    }
  }

 private:
  __device__ __forceinline__ void copy_to_ghosts(int n, Int3 foot, const double* results) const {
    const auto holds = [&](int axis, int index) {
      return static_cast<unsigned>(index) < reaches[n].extent[axis];
    };
    const bool meets_column =
        static_cast<unsigned>(foot[2] + depth - 1) < reaches[n].extent[2] + depth - 1;
    if (!(holds(0, foot[0]) & holds(1, foot[1]) & meets_column)) return;
    const Target& target = targets[n];
    double* to = &target.to[foot];
    asm("" : "+l"(to));  // Otherwise the compiler works it out anew for each point.
    __builtin_assume(__isGlobal(to));
#pragma unroll
    for (int k = 0; k < depth; ++k, to += target.to.plane) {
      const bool is_copied = holds(2, foot[2] + k);
      double value = results[k];
      if (!has_one_result<Views...> && is_copied) value = sources[n][foot + unit(2) * k];
      value = mapped(value, target.scale, target.offset);
      asm volatile("" : "+d"(value));  // Otherwise it branches around each store, which is slower.
      if (is_copied) *to = value;
    }
  }
};

template <class Kernel, class... Views>
__global__ void replayed_sweep(const ReplayedSweep<Kernel, Views...> sweep) {
  sweep.run(DeviceArgument<Views>()...);
}

template <class... Views, class Kernel>
void capture_sweep(const Kernel& kernel, const Sweep& sweep) {
  using Replayed = ReplayedSweep<Kernel, Views...>;
  const SweepPiece& piece = sweep.pieces[0];
  Replayed replayed{piece.box, sweep.clock, piece.copy_count, {}, kernel, sweep.frame, {}, {}, {}};
  std::copy_n(sweep.bindings, sizeof...(Views), replayed.views);
  for (int n = 0; n < piece.copy_count; ++n) {
    const Copy& copy = sweep.copies[piece.first_copy + n];
    const auto array_of = [&](const Binding& binding) {
      return typename Replayed::Array{binding.at<double>(copy.box.lo), binding.plane, binding.row};
    };
    replayed.reaches[n].lo = copy.box.lo;
    for (int axis = 0; axis < 3; ++axis) replayed.reaches[n].extent[axis] = copy.box.extent()[axis];
    replayed.targets[n] = {array_of(copy.to), copy.scale, copy.offset};
    replayed.sources[n] = array_of(copy.from);
  }

  // A warp takes one row, unless the box is too narrow for that or too thin for the other warps.
  const Int3 extent = piece.box.extent();
  const dim3 threads(extent[0], extent[1], (extent[2] + Replayed::depth - 1) / Replayed::depth);
  dim3 group(std::min(std::bit_ceil(threads.x), 32U));
  group.y = std::min(std::bit_ceil(threads.y), Replayed::group_size / group.x);
  group.z = std::min({std::bit_ceil(threads.z), Replayed::group_size / (group.x * group.y), 64U});
  group.x = Replayed::group_size / (group.y * group.z);
  const auto groups = [](unsigned count, unsigned size) { return (count + size - 1) / size; };
  const dim3 grid(groups(threads.x, group.x), groups(threads.y, group.y),
                  groups(threads.z, group.z));
  sweep.queue->launch_plain(*sweep.label, [&](cudaStream_t stream) {
    replayed_sweep<<<grid, group, 0, stream>>>(replayed);
  });
}

}  // namespace selvage::detail
