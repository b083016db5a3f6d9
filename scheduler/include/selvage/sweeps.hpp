/// @file
/// Upwind sweeps, which solve a triangular system cell by cell, as discrete ordinates do.
#pragma once

#include <selvage/detail/task_bodies.hpp>
#include <selvage/detail/upwind/on_host.hpp>

#ifdef SELVAGE_HAS_DEVICE
#include <selvage/detail/upwind/on_device.hpp>
#endif

namespace selvage {

namespace detail {

template <class Kernel, class... Views>
struct UpwindBody {
  static_assert(!reduces<Views...>, "A sweep computes no reduction. Let a later kernel do that.");
  static_assert(matches_parameters<Kernel, 2, typename KernelParameter<Views>::Type...>());
  static_assert(
      std::is_invocable_v<const Kernel&, Point, Octant, typename KernelParameter<Views>::Type...>,
      "A sweep's operator() is const, and takes a Point, an Octant and then one parameter for each "
      "argument, in order: In<T> for reads and InOut<T> for modifies.");
  UpwindKernel<Kernel> kernel;

  void operator()(const Sweep& sweep) const {
    const UpwindOnHost<Kernel, Views...> on_host{kernel};
    if (sweep.queue->emulate) {
      sweep.queue->launch_emulated(sweep, sizeof...(Views) + 1, on_host);
      return;
    }
#ifdef SELVAGE_HAS_DEVICE
    if (sweep.queue->device) {
      sweep_upwind_on_device<Views...>(kernel, sweep);
      return;
    }
#endif
    on_host(sweep);
  }
};

}  // namespace detail

template <class Functor, class... Views>
void Tasks::sweep(std::string name, const Functor& functor, const Where& where,
                  const detail::Argument<Views>&... arguments) {
  if constexpr (detail::are_named<Views...>()) {
    sweep(std::move(name),
          detail::by_name<detail::KernelParameter, Point, Octant>(functor, arguments...), where,
          arguments.unnamed...);
  } else {
    const detail::UpwindBody<Functor, Views...> body{{functor, grid().cells}};
    add_sweep(detail::with_arguments({std::move(name), where, {}, body, {}}, arguments...));
  }
}

}  // namespace selvage
