#include "scheduler/device/cuda/cuda_device.hpp"

#include <cuda_runtime.h>
#include <selvage/detail/queue.hpp>

#include <deque>

namespace selvage {
namespace {

/// A GPU has so many hardware queues.
constexpr int cuda_side_streams = 32;

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
  }
}

std::string bus_address(int ordinal) {
  std::array<char, 32> bus{};
  check(cudaDeviceGetPCIBusId(bus.data(), bus.size(), ordinal));
  return bus.data();
}

/// Lets copies go straight between this GPU and those that the process already uses.
void enable_peers(int ordinal) {
  static std::vector<int> in_use;
  if (std::count(in_use.begin(), in_use.end(), ordinal) > 0) return;
  for (const int other : in_use) {
    for (const auto& [from, to] : {std::pair(ordinal, other), std::pair(other, ordinal)}) {
      check(cudaSetDevice(from));
      // Where it is refused, the driver stages the copies itself.
      if (cudaDeviceEnablePeerAccess(to, 0) != cudaSuccess) cudaGetLastError();
    }
  }
  in_use.push_back(ordinal);
}

class CudaDevice final : public Device {
 public:
  CudaDevice(int ordinal, std::optional<int> part, std::optional<std::int64_t> cap)
      : Device(cuda_side_streams, cap), ordinal_(ordinal), part_(part) {
    enable_peers(ordinal);
    make_current();
    int least = 0;
    int greatest = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    for (int index = 0; index < stream_count(); ++index) {
      const bool hurries = index == static_cast<int>(Stream::urgent);
      check(cudaStreamCreateWithPriority(&streams_.emplace_back(), cudaStreamNonBlocking,
                                         hurries ? greatest : least));
      queues_.emplace_back().make_current = [this] { make_current(); };
      if (index < static_cast<int>(Stream::side)) open(static_cast<Stream>(index));
    }
    check(cudaStreamCreateWithFlags(&clock_stream_, cudaStreamNonBlocking));
    anchor_ = create_event(true);
    next_anchor_ = create_event(true);
    check(cudaEventRecord(handle(anchor_), clock_stream_));
    check(cudaEventSynchronize(handle(anchor_)));
    anchor_time_ = seconds_now();
  }

  ~CudaDevice() override {
    cudaSetDevice(ordinal_);
    queues_.clear();
    for (cudaStream_t stream : streams_) cudaStreamDestroy(stream);
    cudaStreamDestroy(clock_stream_);
  }

  std::string name() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal_));
    return (part_ ? "logical device " + std::to_string(*part_) + " of " : "") + properties.name +
           " at " + bus_address(ordinal_);
  }
  bool is_emulated() const override { return false; }

  Queue& queue(Stream stream) override { return queues_[static_cast<int>(stream)]; }
  void* native_stream(Stream stream) override { return stream_of(stream); }

  void copy_bytes(Stream stream, void* to, const void* from, std::int64_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(stream)));
  }
  void fill_bytes(Stream stream, void* to, std::byte value, std::int64_t bytes) override {
    check(cudaMemsetAsync(to, static_cast<int>(value), bytes, stream_of(stream)));
  }

  Event new_event(bool timed) override {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming));
    return {event, releaser(cudaEventDestroy)};
  }
  void record_event(Stream stream, const Event& event) override {
    // Kokkos does not check its launches, and one that was refused would pass for finished.
    if (const cudaError_t last = cudaGetLastError(); last != cudaErrorNotReady) check(last);
    check(cudaEventRecord(handle(event), stream_of(stream)));
  }
  void wait_for_event(Stream stream, const Event& event) override {
    check(cudaStreamWaitEvent(stream_of(stream), handle(event)));
  }
  bool query_event(const Event& event) override {
    const cudaError_t status = cudaEventQuery(handle(event));
    if (status == cudaErrorNotReady) return false;
    check(status);
    return true;
  }

  /// CUDA gives differences in single precision, so they are taken from an anchor that moves on.
  double event_time(const Event& event) override {
    constexpr double longest_span = 0.5;
    const std::scoped_lock lock(clock_mutex_);
    if (anchor_is_moving_ && reached(next_anchor_)) {
      anchor_time_ += since_anchor(next_anchor_);
      std::swap(anchor_, next_anchor_);
      anchor_is_moving_ = false;
    }
    const double seconds = since_anchor(event);
    if (seconds > longest_span && !anchor_is_moving_) {
      check(cudaEventRecord(handle(next_anchor_), clock_stream_));
      anchor_is_moving_ = true;
    }
    return anchor_time_ + seconds;
  }

 private:
  static cudaEvent_t handle(const Event& event) { return static_cast<cudaEvent_t>(event.get()); }
  void make_current() const override { check(cudaSetDevice(ordinal_)); }
  cudaStream_t stream_of(Stream stream) const { return streams_[static_cast<int>(stream)]; }

  /// Whichever thread drops the last owner would otherwise open a context on GPU 0.
  template <class Handle>
  std::function<void(Handle)> releaser(cudaError_t (*release)(Handle)) const {
    return [ordinal = ordinal_, release](Handle handle) {
      cudaSetDevice(ordinal);
      release(handle);
    };
  }

  double since_anchor(const Event& event) const {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, handle(anchor_), handle(event)));
    return milliseconds * 1e-3;
  }

  void open(Stream stream) override {
    if (queue(stream).device) return;
    queue(stream).device.emplace(stream_of(stream));
    // Kokkos 3 gives most of the first cache to shared memory, which costs a stencil 10% to 25%.
    check(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  }

  std::int64_t query_free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return static_cast<std::int64_t>(free);
  }

  Memory adopt(cudaError_t status, void* data, cudaError_t (*release)(void*)) const {
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(status);
    return {static_cast<std::byte*>(data), releaser(release)};
  }
  // Kokkos 4 allocates from stream-ordered pools, which some MPI libraries cannot send from.
  Memory try_allocate(std::int64_t bytes) override {
    void* data = nullptr;
    const cudaError_t status = cudaMalloc(&data, bytes);
    return adopt(status, data, cudaFree);
  }
  Memory try_allocate_pinned(std::int64_t bytes) override {
    void* data = nullptr;
    const cudaError_t status = cudaHostAlloc(&data, bytes, cudaHostAllocPortable);
    return adopt(status, data, cudaFreeHost);
  }

  void copy_rows(Stream stream, const detail::Binding& to, const detail::Binding& from,
                 const Box& box, int scalar_bytes) override {
    const std::size_t size = scalar_bytes;
    const auto pitched = [&](const detail::Binding& array) {
      void* first = static_cast<std::byte*>(array.data) + array.offset(box.lo) * scalar_bytes;
      return make_cudaPitchedPtr(first, array.row * size, array.row, array.plane / array.row);
    };
    cudaMemcpy3DParms copy{};
    copy.srcPtr = pitched(from);
    copy.dstPtr = pitched(to);
    copy.extent = make_cudaExtent(box.extent()[0] * size, box.extent()[1], box.extent()[2]);
    copy.kind = cudaMemcpyDefault;
    check(cudaMemcpy3DAsync(&copy, stream_of(stream)));
  }
  void synchronize(Stream stream) override { check(cudaStreamSynchronize(stream_of(stream))); }

  std::shared_ptr<void> capture_graph(const std::function<void()>& work) override {
    // Relaxed, since other threads go on launching and polling on the other streams.
    check(cudaStreamBeginCapture(stream_of(Stream::capture), cudaStreamCaptureModeRelaxed));
    work();
    make_current();
    check(cudaGetLastError());
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream_of(Stream::capture), &graph));
    const std::shared_ptr<void> owner(graph, cudaGraphDestroy);
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    std::shared_ptr<void> result(executable, releaser(cudaGraphExecDestroy));
    check(cudaGraphUpload(executable, stream_of(Stream::capture)));
    return result;
  }
  void launch_graph(Stream stream, const std::shared_ptr<void>& graph) override {
    check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph.get()), stream_of(stream)));
  }

  int ordinal_;
  std::optional<int> part_;
  std::vector<cudaStream_t> streams_;
  std::deque<Queue> queues_;

  std::mutex clock_mutex_;
  cudaStream_t clock_stream_ = nullptr;
  Event anchor_;
  Event next_anchor_;
  double anchor_time_ = 0;
  bool anchor_is_moving_ = false;
};

}  // namespace

std::vector<std::string> list_cuda_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess || count == 0) {
    throw std::runtime_error(
        std::string("this is a CUDA build, but no GPU is usable (") + cudaGetErrorString(status) +
        "). Check the driver and CUDA_VISIBLE_DEVICES, or use the cpu preset.");
  }
  std::vector<std::string> addresses;
  for (int ordinal = 0; ordinal < count; ++ordinal) addresses.push_back(bus_address(ordinal));
  return addresses;
}

void select_cuda_device(int ordinal) { check(cudaSetDevice(ordinal)); }

std::unique_ptr<Device> make_cuda_device(int ordinal, std::optional<int> part,
                                         std::optional<std::int64_t> cap) {
  return std::make_unique<CudaDevice>(ordinal, part, cap);
}

}  // namespace selvage
