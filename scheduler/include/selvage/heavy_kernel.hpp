#pragma once

namespace selvage {

/// For a kernel of hundreds of operations or dozens of loads a point. With this member, a functor
/// gets a GPU thread for each point, and not for a column of four:
///
///     static constexpr HeavyKernel on_gpu{.registers = 128};
struct HeavyKernel {
  /// The most that a thread may use, from 32 to 255. With fewer, more threads hide the latency of
  /// memory, until values no longer fit. `nvcc -Xptxas -v` reports those as spills.
  int registers = 255;
};

namespace detail {
template <class Kernel>
inline constexpr bool is_heavy = requires { HeavyKernel{Kernel::on_gpu}; };
}  // namespace detail

}  // namespace selvage
