#pragma once

#include <selvage/detail/host_sweep.hpp>
#include <selvage/heavy_kernel.hpp>

#ifdef SELVAGE_HAS_DEVICE
#include <selvage/detail/device_sweep.hpp>
#endif

namespace selvage::detail {

/// A kernel as host code alone, so that it may call what a device cannot.
template <class Kernel, class... Views>
struct HostKernelBody {
  static_assert(matches_parameters<Kernel, 1, typename KernelParameter<Views>::Type...>());
  static_assert(
      std::is_invocable_v<const Kernel&, Point, typename KernelParameter<Views>::Type...>,
      "A kernel's operator() is const, and takes a Point and then one parameter for each argument, "
      "in order: In<T> for reads, Out<T> for computes, InOut<T> for modifies, T& for a reduction "
      "that it computes and T for one that it reads.");
  static_assert(keeps_contributions<Kernel, Point, typename KernelParameter<Views>::Type...>());
  static_assert(is_register_limit(heavy_settings<Kernel>().registers),
                "on_gpu.registers is 32, 40, 48, 56, 64, 72, 80, 96, 128, 168 or 255.");
  Kernel kernel;
  void operator()(const Sweep& sweep) const { sweep_on_host<Views...>(kernel, sweep); }
};

template <class... Views, class Kernel>
void run_sweep(const Kernel& kernel, const Sweep& sweep) {
  if (sweep.queue->emulate) {
    return sweep.queue->launch_emulated(sweep, sizeof...(Views),
                                        HostKernelBody<Kernel, Views...>{kernel});
  }
#ifdef SELVAGE_HAS_DEVICE
  if (sweep.queue->device) return sweep_on_device<Views...>(kernel, sweep);
#endif
  sweep_on_host<Views...>(kernel, sweep);
}

template <class Kernel, class... Views>
struct KernelBody {
  Kernel kernel;
  void operator()(const Sweep& sweep) const { run_sweep<Views...>(kernel, sweep); }
};

}  // namespace selvage::detail
