// A kernel over particles is a kernel over cells that goes through the list of each. So it is cut
// into pieces, launched and timed like any other.
#pragma once

#include <selvage/array_views.hpp>
#include <selvage/contribution_array.hpp>
#include <selvage/detail/accumulator.hpp>
#include <selvage/detail/parameter_checks.hpp>
#include <selvage/detail/values.hpp>
#include <selvage/heavy_kernel.hpp>

namespace selvage::detail {

template <class View>
struct ForOneParticle {
  using Type = typename KernelParameter<View>::Type;
  SELVAGE_FUNCTION static Type from(const Type& view) { return view; }
};

/// The particles of a cell are combined in the order of its list.
template <class T, Combine How>
  requires(!std::is_array_v<T>)
struct ForOneParticle<Contribution<Reduction<T, How>>> {
  /// A temporary of the kernel's call, which is added to the cell's when that returns.
  struct Share {
    T value;
    T* total = nullptr;

    SELVAGE_FUNCTION Share() : value(identity<T, How>()) {}
    SELVAGE_FUNCTION ~Share() {
      if constexpr (std::is_arithmetic_v<T>) {
        *total = combined(*total, value);
      } else {
        for (int n = 0; n < components_of<T>; ++n) (*total)[n] = combined((*total)[n], value[n]);
      }
    }
  };

  SELVAGE_FUNCTION static T& from(T& total, Share&& share = {}) {
    share.total = &total;
    return share.value;
  }

 private:
  SELVAGE_FUNCTION static bool combined(bool a, bool b) {
    return How == Combine::min ? a && b : a || b;
  }
  SELVAGE_FUNCTION static double combined(double a, double b) {
    if constexpr (How == Combine::sum) return a + b;
    return winning_key(b, How) > winning_key(a, How) ? b : a;
  }
};

template <class Kernel, class... Views>
struct OverParticles {
  static_assert(matches_parameters<Kernel, 2, typename KernelParameter<Views>::Type...>());
  static_assert(
      std::is_invocable_v<const Kernel&, Point, Particle, typename KernelParameter<Views>::Type...>,
      "A kernel over particles takes the Point of a cell, a Particle, and then one parameter for "
      "each argument, in order: ParticleIn<T>, ParticleOut<T> or ParticleInOut<T> for their "
      "fields.");
  static_assert(
      keeps_contributions<Kernel, Point, Particle, typename KernelParameter<Views>::Type...>());

  static constexpr HeavyKernel on_gpu{.registers = heavy_settings<Kernel>().registers};
  Kernel kernel;

  SELVAGE_FUNCTION void operator()(Point cell, Bins bins,
                                   typename KernelParameter<Views>::Type... views) const {
    take(bins.is_covered(cell) ? 0 : bins.count(cell), cell, bins, views...);
  }

  /// So many of the cell's particles.
  SELVAGE_FUNCTION void take(int count, const Point& cell, const Bins& bins,
                             typename KernelParameter<Views>::Type... views) const {
    for (int n = 0; n < count; ++n) {
      kernel(cell, bins.at(cell, n), ForOneParticle<Views>::from(views)...);
    }
  }
};

}  // namespace selvage::detail
