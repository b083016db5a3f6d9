// How tasks are given to a rank's devices.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace selvage {

/// A piece of a task whose inputs are complete.
struct ReadyTask {
  std::string_view name;
  std::int64_t step = 0;
  int index = 0;  ///< Among the `count` pieces of this task that the policy places, in grid order.
  int count = 1;
  std::int64_t points = 0;
  double seconds = 0;  ///< What it took last time, or 0.

  int home = 0;  ///< The device that its data belongs to.
  /// By device: what would have to be copied there and back. Valid copies there do not count.
  std::span<const std::int64_t> bytes_to_move = {};
};

/// Times are forecast from each piece's last run.
struct DeviceLoad {
  int tasks = 0;  ///< That it has been given and has not finished.
  double seconds = 0;
  int waiting_tasks = 0;  ///< Ready, with this device as their home, and not yet given to any.
  double waiting_seconds = 0;
};

/// Offered as `--device-policy name`. `choose` returns a device's index, or nothing to be asked
/// again when the loads have changed. It is called from any thread, but one call at a time.
struct DevicePolicy {
  std::string name;
  std::function<std::optional<int>(const ReadyTask&, std::span<const DeviceLoad>)> choose;
};

}  // namespace selvage
