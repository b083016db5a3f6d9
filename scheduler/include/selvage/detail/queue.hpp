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

/// Where launches go: one worker's own host instance, or one stream of a device.
struct Queue {
  HostSpace host;
  std::atomic<std::int64_t> launches = 0;
  /// Set on an emulated device. It calls `body` later, with a copy of the sweep.
  std::function<void(const Sweep&, int arity, std::function<void(const Sweep&)> body)> emulate;

  template <class Functor>
  void launch_on_host(const std::string& label, int count, const Functor& functor) {
    ++launches;
    Kokkos::parallel_for(label, Kokkos::RangePolicy<HostSpace>(host, 0, count), functor);
  }

#ifdef SELVAGE_BACKEND_CUDA
  std::optional<Kokkos::Cuda> device;
  std::mutex launching;

  /// Without the hint, a large functor would go through constant memory and make the host wait.
  template <class Functor>
  void launch_on_device(const std::string& label, unsigned count, const Functor& functor) {
    using Policy = Kokkos::RangePolicy<Kokkos::Cuda, Kokkos::IndexType<unsigned>,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
    launch_with(label, Policy(*device, 0, count), functor);
  }
  template <class Policy, class Functor>
  void launch_with(const std::string& label, const Policy& policy, const Functor& functor) {
    const std::scoped_lock lock(launching);
    ++launches;
    Kokkos::parallel_for(label, policy, functor);
  }
  /// Calls `launch(stream)` for a kernel that does not go through Kokkos. Its tools see that too.
  template <class Launch>
  void launch_plain(const std::string& label, const Launch& launch) {
    const std::scoped_lock lock(launching);
    ++launches;
    cudaSetDevice(device->cuda_device());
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
};

}  // namespace selvage::detail
