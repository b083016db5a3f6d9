// Runs consecutive small launches as one kernel, with a barrier between them. Even in a graph, a
// launch takes longer than a kernel on a coarse grid.
#pragma once

#include <selvage/detail/thread_grid.hpp>
#include <selvage/detail/tuned/runtime.hpp>

#include <algorithm>
#include <functional>

namespace selvage::detail {

/// It travels in the kernel's parameters, so that a graph keeps its own copy.
struct MergedStages {
  static constexpr int threads = 256;  ///< Each may then use all registers.
  static constexpr int capacity = CUDART_VERSION >= 12010 ? 32000 : 4000;
  struct Stage;
  using Run = void (*)(const Stage&, unsigned first, unsigned stride);

  /// Its body follows it.
  struct alignas(16) Stage {
    Run run;
    BoxNumbering numbering;
    unsigned points;
    int bytes;
  };

  int bytes = 0;
  int4 words[capacity / sizeof(int4)];
};

template <class File, class Body>
__device__ void run_stage(const MergedStages::Stage& stage, unsigned first, unsigned stride) {
  __builtin_assume(__isShared(&stage));
  const auto& body = *reinterpret_cast<const Body*>(&stage + 1);
  for (unsigned n = first; n < stage.points; n += stride)
    body.run(Thread{{}, stage.numbering[n], {}});
}

template <class File, class Body>
__device__ MergedStages::Run stage_address = run_stage<File, Body>;

template <class File>
__global__ void __launch_bounds__(MergedStages::threads)
    run_stages(const __grid_constant__ MergedStages stages) {
  using Stage = MergedStages::Stage;
  extern __shared__ int4 stage_words[];
  const int words = stages.bytes / sizeof(int4);
  for (int n = threadIdx.x; n < words; n += blockDim.x) stage_words[n] = stages.words[n];
  __syncthreads();
  const Stage* before = nullptr;
  for (int word = 0; word < words; word += before->bytes / sizeof(int4)) {
    const Stage& stage = *reinterpret_cast<const Stage*>(stage_words + word);
    if (before != nullptr) {
      // The first block runs the smallest alone, while the others wait at the next large one.
      if (gridDim.x > 1 && max(before->points, stage.points) > blockDim.x) {
        cooperative_groups::this_grid().sync();
      } else {
        __syncthreads();
      }
    }
    const unsigned first = blockIdx.x * blockDim.x + threadIdx.x;
    if (first < stage.points) stage.run(stage, first, gridDim.x * blockDim.x);
    before = &stage;
  }
}

namespace {
/// A kernel can call only functions of its own file, so each file has its own of the above.
struct ThisFile {};
}  // namespace

class MergedLaunch {
 public:
  static constexpr std::int64_t most_points = 1 << 16;

  /// Returns whether that starts a new launch. `alone` launches the body by itself, in case no
  /// other joins it.
  template <class Body>
  bool add(gpu::Stream stream, Int3 extent, const Body& body, std::function<void()> alone) {
    using Stage = MergedStages::Stage;
    constexpr int bytes = sizeof(Stage) + (sizeof(Body) + 15) / 16 * 16;
    const Kernel kernel = run_stages<ThisFile>;
    if (kernel != kernel_ || stages_.bytes + bytes > MergedStages::capacity) flush(stream);
    Stage stage{nullptr, BoxNumbering(extent), static_cast<unsigned>(Box{{}, extent}.volume()),
                bytes};
    stage.run = address_of<ThisFile, Body>();
    auto* end = reinterpret_cast<std::byte*>(stages_.words) + stages_.bytes;
    std::memcpy(end, &stage, sizeof(stage));
    std::memcpy(end + sizeof(stage), &body, sizeof(body));
    const bool is_first = stages_.bytes == 0;
    stages_.bytes += bytes;
    points_ = std::max(points_, stage.points);
    kernel_ = kernel;
    alone_ = is_first ? std::move(alone) : nullptr;
    return is_first;
  }

  void flush(gpu::Stream stream) {
    if (stages_.bytes == 0) return;
    if (alone_) {
      alone_();
    } else {
      // All blocks must be resident at once, and each holds a multiprocessor's registers at most.
      const unsigned blocks =
          std::min((points_ - 1) / MergedStages::threads + 1, multiprocessors());
      void* parameters[] = {&stages_};
      gpu::check(cudaLaunchCooperativeKernel(reinterpret_cast<const void*>(kernel_), blocks,
                                             MergedStages::threads, parameters, stages_.bytes,
                                             stream));
    }
    stages_.bytes = 0;
    points_ = 0;
  }

 private:
  using Kernel = void (*)(MergedStages);

  static int current_gpu() {
    int ordinal = 0;
    gpu::check(cudaGetDevice(&ordinal));
    return ordinal;
  }
  static unsigned multiprocessors() {
    int count = 0;
    gpu::check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, current_gpu()));
    return count;
  }

  template <class File, class Body>
  static MergedStages::Run address_of() {
    thread_local int known_for = -1;
    thread_local MergedStages::Run address = nullptr;
    if (known_for != current_gpu()) {
      gpu::check(cudaMemcpyFromSymbol(&address, stage_address<File, Body>, sizeof(address)));
      known_for = current_gpu();
    }
    return address;
  }

  MergedStages stages_;
  unsigned points_ = 0;
  Kernel kernel_ = nullptr;
  std::function<void()> alone_;
};

}  // namespace selvage::detail
