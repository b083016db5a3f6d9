#include "cuda_device.hpp"

#include <cuda_runtime.h>
#include <selvage/detail/queue.hpp>

#include "kokkos_memory.hpp"

namespace selvage {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
  }
}

class CudaDevice final : public Device {
 public:
  CudaDevice() : ordinal_(Kokkos::Cuda().cuda_device()) {
    attach_thread();
    int least = 0;
    int greatest = 0;
    check(cudaDeviceGetStreamPriorityRange(&least, &greatest));
    for (const Stream stream : {Stream::bulk, Stream::urgent}) {
      check(cudaStreamCreateWithPriority(&streams_[index(stream)], cudaStreamNonBlocking,
                                         stream == Stream::urgent ? greatest : least));
      queue(stream).device.emplace(handle(stream));
    }
  }

  ~CudaDevice() override {
    for (Queue& each : queues_) each.device.reset();
    for (cudaStream_t stream : streams_) cudaStreamDestroy(stream);
  }

  std::string name() const override {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, ordinal_));
    std::array<char, 32> bus{};
    check(cudaDeviceGetPCIBusId(bus.data(), bus.size(), ordinal_));
    return std::string(properties.name) + " at " + bus.data();
  }

  std::int64_t free_bytes() const override {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return static_cast<std::int64_t>(free);
  }

  void attach_thread() override { check(cudaSetDevice(ordinal_)); }

  Memory allocate(const std::string& label, std::int64_t bytes) override {
    return allocate_in<Kokkos::CudaSpace>(label, bytes);
  }
  Memory allocate_pinned(const std::string& label, std::int64_t bytes) override {
    return allocate_in<Kokkos::CudaHostPinnedSpace>(label, bytes);
  }

  Queue& queue(Stream stream) override { return queues_[index(stream)]; }
  void* native(Stream stream) override { return handle(stream); }

  void copy(Stream stream, void* to, const void* from, std::int64_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, handle(stream)));
  }
  void fetch(Stream stream, void* to, const detail::Binding& from, const Box& box,
             int scalar_bytes) override {
    const Int3 extent = box.extent();
    const std::size_t size = scalar_bytes;
    void* first = static_cast<std::byte*>(from.data) + from.offset(box.lo) * scalar_bytes;
    cudaMemcpy3DParms copy{};
    copy.srcPtr = make_cudaPitchedPtr(first, from.row * size, from.row, from.plane / from.row);
    copy.dstPtr = make_cudaPitchedPtr(to, extent[0] * size, extent[0], extent[1]);
    copy.extent = make_cudaExtent(extent[0] * size, extent[1], extent[2]);
    copy.kind = cudaMemcpyDeviceToHost;
    check(cudaMemcpy3DAsync(&copy, handle(stream)));
  }
  void fill(Stream stream, void* to, std::byte value, std::int64_t bytes) override {
    check(cudaMemsetAsync(to, static_cast<int>(value), bytes, handle(stream)));
  }
  void finish(Stream stream) override { check(cudaStreamSynchronize(handle(stream))); }

  Event create_event() override {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    return {event, cudaEventDestroy};
  }
  void record(Stream stream, const Event& event) override {
    // Kokkos does not check its launches, and one that was refused would pass for finished.
    if (const cudaError_t last = cudaGetLastError(); last != cudaErrorNotReady) check(last);
    check(cudaEventRecord(handle(event), handle(stream)));
  }
  void wait(Stream stream, const Event& event) override {
    check(cudaStreamWaitEvent(handle(stream), handle(event)));
  }
  bool reached(const Event& event) override {
    const cudaError_t status = cudaEventQuery(handle(event));
    if (status == cudaErrorNotReady) return false;
    check(status);
    return true;
  }

 private:
  static int index(Stream stream) { return static_cast<int>(stream); }
  static cudaEvent_t handle(const Event& event) { return static_cast<cudaEvent_t>(event.get()); }
  cudaStream_t handle(Stream stream) const { return streams_[index(stream)]; }

  int ordinal_;
  std::array<cudaStream_t, 2> streams_{};
  std::array<Queue, 2> queues_;
};

}  // namespace

int count_cuda_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  throw std::runtime_error(std::string("this is a CUDA build, but no GPU is usable (") +
                           cudaGetErrorString(status) +
                           "). Check the driver and CUDA_VISIBLE_DEVICES, or use the cpu preset.");
}

std::unique_ptr<Device> make_cuda_device() { return std::make_unique<CudaDevice>(); }

}  // namespace selvage
