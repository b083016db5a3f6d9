// The work of one device thread: a short column of points along z.
#pragma once

#include <selvage/detail/device_argument.hpp>
#include <selvage/detail/sweep.hpp>

#include <utility>

namespace selvage::detail {

template <class View>
struct FieldView {
  static constexpr bool is_written = false;
  static constexpr bool is_only_read = false;
  SELVAGE_FUNCTION static Binding centred(const Binding& binding, Int3 /*foot*/) { return binding; }
};

template <template <class> class View, class T>
  requires std::is_base_of_v<ArrayView<T>, View<T>>
struct FieldView<View<T>> {
  static constexpr bool is_written = std::is_base_of_v<Out<T>, View<T>>;
  static constexpr bool is_only_read = std::is_same_v<In<T>, View<T>>;

  /// With the origin at a thread's own point, a stencil's offsets are the same for all threads,
  /// which saves most of the address arithmetic and its registers.
  SELVAGE_FUNCTION static Binding centred(Binding binding, Int3 foot) {
    binding.data = binding.at<ComponentOf<T>>(foot);
    binding.origin = foot;
    return binding;
  }
};

template <class View>
struct FieldView<PerMaterial<View>> : FieldView<void> {
  static constexpr bool is_written = FieldView<View>::is_written;
};

/// If a kernel writes one field of doubles, its copies can take what it has just stored.
template <class... Views>
inline constexpr bool has_one_result =
    (0 + ... + FieldView<Views>::is_written) == 1 && (std::is_base_of_v<Out<double>, Views> || ...);

/// The compiler drops the loads of whatever the kernel does not ask for.
__device__ __forceinline__ Frame at_clock(Frame frame, const Clock* clock) {
  frame.time = load_constant(&clock->time);
  frame.dt = load_constant(&clock->dt);
  frame.step = load_constant(&clock->step);
  return frame;
}

/// Runs from `foot` up to `top`, and leaves the values in `results` if it `has_one_result`.
template <int Depth, class Kernel, std::size_t... N, class... Views>
__device__ __forceinline__ void run_column(const Kernel& kernel, const Frame& frame, Int3 foot,
                                           int top, [[maybe_unused]] const Binding* bindings,
                                           double (&results)[Depth],
                                           std::index_sequence<N...> /*order*/,
                                           DeviceArgument<Views>&... arguments) {
  [[maybe_unused]] const Binding views[] = {FieldView<Views>::centred(bindings[N], foot)...,
                                            Binding{}};
  const auto run_point = [&](int k) {
    const Point point({foot[0], foot[1], foot[2] + k}, frame);
    kernel(point, arguments.open(views[N])...);
    if constexpr (has_one_result<Views...>) {
      constexpr std::size_t written = (0 + ... + (FieldView<Views>::is_written ? N : 0));
      const double result = *views[written].template at<double>(point);
#pragma unroll
      for (int n = 0; n < Depth; ++n) results[n] = n == k ? result : results[n];
    }
  };
  if (top - foot[2] == Depth) {
#pragma unroll
    for (int k = 0; k < Depth; ++k) {
      run_point(k);
      (arguments.keep(k), ...);
    }
    (arguments.template close<Depth>(), ...);
  } else {
#pragma unroll 1
    for (int k = 0; k < top - foot[2]; ++k) {
      run_point(k);
      (arguments.keep(0), ...);
      (arguments.template close<1>(), ...);
    }
  }
}

}  // namespace selvage::detail
