#pragma once

#include <Kokkos_Core.hpp>

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>

namespace selvage::detail {

#ifdef SELVAGE_BACKEND_OPENMP
using HostSpace = Kokkos::OpenMP;
#else
using HostSpace = Kokkos::Serial;
#endif

struct Sweep;

#ifdef SELVAGE_BACKEND_CUDA
template <class Functor>
__global__ void for_each_thread(const __grid_constant__ Functor functor, unsigned count) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread < count) functor(thread);
}
#endif

/// Where launches go: one worker's own host instance, or one stream of a device.
struct Queue {
  using Body = std::function<void(const Sweep&)>;

  HostSpace host;
  std::atomic<std::int64_t> launches = 0;
  /// Set on a device. A new thread starts on the first one, and Kokkos before 4.2 leaves it there.
  std::function<void()> make_current;
  /// Set on an emulated device. It calls `body` later, with a copy of the sweep.
  std::function<void(const Sweep&, int arity, Body body)> emulate;

  template <class Functor>
  void launch_on_host(const std::string& label, int count, const Functor& functor) {
    ++launches;
    Kokkos::parallel_for(label, Kokkos::RangePolicy<HostSpace>(host, 0, count), functor);
  }

  void launch_emulated(const Sweep& sweep, int arity, Body body) {
    begin_launch();
    emulate(sweep, arity, std::move(body));
  }

#ifdef SELVAGE_BACKEND_CUDA
  std::optional<Kokkos::Cuda> device;
  std::mutex launching;

  template <class Functor>
  void launch_on_device(const std::string& label, unsigned count, const Functor& functor) {
    // From 4 KiB on, with its policy, Kokkos copies a functor from the stack when the launch runs.
    // A replayed graph would keep that address.
    if constexpr (sizeof(Functor) > 3584) {
      constexpr unsigned block = 128;
      launch_plain(label, [&](cudaStream_t stream) {
        for_each_thread<<<(count + block - 1) / block, block, 0, stream>>>(functor, count);
      });
    } else {
      // Without the hint, it could go through constant memory and make the host wait.
      // A flat range with a 32-bit index is faster than MDRangePolicy, TeamPolicy or launch bounds.
      using Policy = Kokkos::RangePolicy<Kokkos::Cuda, Kokkos::IndexType<unsigned>,
                                         Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
      launch_with(label, Policy(*device, 0, count), functor);
    }
  }
  template <class Policy, class Functor>
  void launch_with(const std::string& label, const Policy& policy, const Functor& functor) {
    // From 4.3 on, Kokkos keeps a map for each kernel, which it fills and reads without a lock.
    static std::mutex of_kernel;
    const std::scoped_lock lock(launching, of_kernel);
    begin_launch();
    Kokkos::parallel_for(label, policy, functor);
  }
  /// Calls `launch(stream)` for a kernel that does not go through Kokkos. Its tools see that too.
  template <class Launch>
  void launch_plain(const std::string& label, const Launch& launch) {
    const std::scoped_lock lock(launching);
    begin_launch();
    const bool has_tool = Kokkos::Tools::profileLibraryLoaded();
    std::uint64_t kernel = 0;
    if (has_tool) {
      Kokkos::Tools::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(*device),
                                      &kernel);
    }
    launch(device->cuda_stream());
    if (has_tool) Kokkos::Tools::endParallelFor(kernel);
  }
#endif

 private:
  void begin_launch() {
    make_current();
    ++launches;
  }
};

}  // namespace selvage::detail
