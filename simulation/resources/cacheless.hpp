// A model of one group of a cacheless processor, after the Sunway SW26010.
#pragma once

#include <selvage/detail/tiles.hpp>

namespace selvage::cacheless {

inline constexpr int cores = 64;
inline constexpr std::int64_t scratchpad_bytes = 64 << 10;
inline constexpr double bytes_per_second = 34e9;  ///< For the whole group.
inline constexpr double transfer_latency = 0.5e-6;

/// Seconds a step.
struct Forecast {
  double computing;
  double transferring;

  double in_turn() const { return computing + transferring; }
  double overlapped() const { return computing > transferring ? computing : transferring; }
};

/// `kernel_seconds` is the time of all tiles on one host core, which stands for one of the group's.
inline Forecast forecast(const detail::Traffic& traffic, double kernel_seconds) {
  return {kernel_seconds / cores,
          static_cast<double>(traffic.bytes) / bytes_per_second +
              static_cast<double>(traffic.transfers) * transfer_latency / cores};
}

}  // namespace selvage::cacheless
