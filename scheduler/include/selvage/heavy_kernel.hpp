/// @file
/// GPU launch settings for large kernels.
#pragma once

namespace selvage {

/// For a kernel with hundreds of operations or dozens of loads per point. A GPU thread normally
/// computes a few points. A functor with this member gets a thread for each point:
///
///     static constexpr HeavyKernel on_gpu{.registers = 128};
struct HeavyKernel {
  /// The most registers that a thread may use: 32, 40, 48, 56, 64, 72, 80, 96, 128, 168 or 255.
  /// With fewer, more threads hide the latency of memory, until values no longer fit.
  /// `nvcc -Xptxas -v` reports those as spills.
  int registers = 255;
  /// Whether its results are evicted from the cache first, to leave room for what it reads.
  bool writes_past_cache = false;
  /// Each thread prefetches what it would read this many planes further along z.
  int planes_ahead = 0;
};

namespace detail {

template <class Kernel>
inline constexpr bool is_heavy = requires { Kernel::on_gpu; };

/// A functor of this size holds a formula or a table. Its code is long, and each point of a thread
/// would be another copy of that to compile.
template <class Kernel>
inline constexpr bool holds_program = sizeof(Kernel) > 512;

template <class Kernel>
constexpr HeavyKernel heavy_settings() {
  if constexpr (is_heavy<Kernel>) {
    return Kernel::on_gpu;
  } else {
    return {};
  }
}

/// Each of these lets another number of thread blocks be resident.
constexpr bool is_register_limit(int registers) {
  return (registers >= 32 && registers <= 80 && registers % 8 == 0) || registers == 96 ||
         registers == 128 || registers == 168 || registers == 255;
}

}  // namespace detail

}  // namespace selvage
