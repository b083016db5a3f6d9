#pragma once

#include "scheduler/device/device.hpp"

namespace selvage {

struct Emulation {
  std::int64_t capacity = std::int64_t{16} << 30;
  double latency = 10e-6;  ///< From a call to the earliest start of its kernel or copy.
};

/// A device made of host threads, for machines without a GPU. Its memory starts as NaN, its streams
/// run behind the caller, and it refuses a kernel whose data lies in another device or unpinned.
std::unique_ptr<Device> make_emulated_device(int number, const Emulation& emulation,
                                             std::optional<std::int64_t> cap);

}  // namespace selvage
