#pragma once

namespace selvage {

/// For a kernel of hundreds of operations or dozens of loads a point. With this member, a functor
/// gets a GPU thread for each point, and not for a column of four:
///
///     static constexpr HeavyKernel on_gpu{.registers = 128};
struct HeavyKernel {
  /// The most that a thread may use, rounded up to 32, 40, 48, 56, 64, 72, 80, 96, 128, 168 or 255.
  /// With fewer, more threads hide the latency of memory, until values no longer fit.
  /// `nvcc -Xptxas -v` reports those as spills.
  int registers = 255;
  /// What it computes leaves the cache first, which keeps the room for what it reads. Each `Out`
  /// then reaches the kernel's own point alone, also within a general task.
  bool streams = false;
  /// Each thread asks the cache for what it would read so many planes further along z.
  int planes_ahead = 0;
};

namespace detail {
template <class Kernel>
inline constexpr bool is_heavy = requires { HeavyKernel{Kernel::on_gpu}; };
}  // namespace detail

}  // namespace selvage
