// Launches a body with CUDA or HIP. Kokkos would pick the shape of a block itself, and a graph
// could not replay its launches of large functors.
#pragma once

#include <Kokkos_Core.hpp>
#include <selvage/detail/thread_grid.hpp>
#include <selvage/detail/tuned/runtime.hpp>

#ifdef SELVAGE_BACKEND_CUDA
#include <selvage/detail/cuda/merged_launch.hpp>
#endif

#include <memory>

namespace selvage::detail {

struct NativeTeam : Thread {
  SELVAGE_DEVICE_FUNCTION std::byte* scratch() const {
    extern __shared__ int4 team_scratch[];
    return reinterpret_cast<std::byte*>(team_scratch);
  }
  SELVAGE_DEVICE_FUNCTION void barrier() const { __syncthreads(); }
};

template <class Body>
__global__ void __launch_bounds__(Body::most_threads,
                                  occupancy_hint(Body::most_threads, Body::registers))
    run_body(const SELVAGE_IN_PLACE Body body) {
  const auto indices = [](unsigned x, unsigned y, unsigned z) {
    return Int3{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
  };
  const Thread thread{indices(blockIdx.x, blockIdx.y, blockIdx.z),
                      indices(threadIdx.x, threadIdx.y, threadIdx.z),
                      indices(blockDim.x, blockDim.y, blockDim.z)};
  if constexpr (TeamBody<Body>) {
    body.run_team(NativeTeam{thread});
  } else {
    body.run(thread);
  }
}

class DeviceLauncher {
 public:
  static constexpr bool has_wide_teams = true;

  DeviceLauncher(gpu::Stream stream, [[maybe_unused]] bool records) : stream_(stream) {
#ifdef SELVAGE_BACKEND_CUDA
    if (records) merged_ = std::make_unique<MergedLaunch>();
#endif
  }

  /// Whatever is put on it follows all launches so far.
  gpu::Stream stream() {
#ifdef SELVAGE_BACKEND_CUDA
    if (merged_) merged_->flush(stream_);
#endif
    return stream_;
  }

  template <class Body>
  void launch(const std::string& label, const ThreadGrid& grid, const Body& body) {
    namespace tools = Kokkos::Tools;
    const bool has_tool = tools::profileLibraryLoaded();
    std::uint64_t kernel = 0;
    if (has_tool) {
      tools::beginParallelFor(
          label, tools::Experimental::device_id(Kokkos::DefaultExecutionSpace()), &kernel);
    }
    start(stream(), grid, body);
    if (has_tool) tools::endParallelFor(kernel);
  }

#ifdef SELVAGE_BACKEND_CUDA
  /// The largest body that may share a launch with others.
  static constexpr unsigned most_merged_bytes = 2048;

  bool merges(std::int64_t points) const { return merged_ && points <= MergedLaunch::most_points; }
  /// `stage` has a thread for each index of `extent`, and does the same as `body` in `grid`.
  /// Returns whether it needs a new launch.
  template <class Stage, class Body>
  bool merge(Int3 extent, const Stage& stage, const ThreadGrid& grid, const Body& body) {
    return merged_->add(stream_, extent, stage, [this, grid, body] { start(stream_, grid, body); });
  }
#else
  static constexpr unsigned most_merged_bytes = 0;
#endif

 private:
  template <class Body>
  static void start(gpu::Stream stream, const ThreadGrid& grid, const Body& body) {
    run_body<<<dim3(grid.blocks[0], grid.blocks[1], grid.blocks[2]),
               dim3(grid.block[0], grid.block[1], grid.block[2]), grid.scratch_bytes, stream>>>(
        body);
  }

  gpu::Stream stream_;
#ifdef SELVAGE_BACKEND_CUDA
  std::unique_ptr<MergedLaunch> merged_;
#endif
};

}  // namespace selvage::detail
