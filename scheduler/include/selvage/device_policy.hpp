/// @file
/// Policies that choose which of a rank's devices runs a piece of a task.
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
  std::string_view name;    ///< The task's name.
  std::int64_t step = 0;    ///< The number of the step.
  int index = 0;            ///< The piece's number, from 0, in grid order.
  int count = 1;            ///< The number of this task's pieces that the policy places.
  std::int64_t points = 0;  ///< The number of grid points in the piece.
  double seconds = 0;       ///< The time that it took when it last ran, or 0.

  int home = 0;  ///< The device whose memory holds its data.
  /// For each device, the bytes that would have to be copied there and back. Valid copies that are
  /// already there do not count.
  std::span<const std::int64_t> bytes_to_move = {};
};

/// The work of one device. Times are forecast from each piece's last run.
struct DeviceLoad {
  int tasks = 0;               ///< The pieces that it has been given and has not finished.
  double seconds = 0;          ///< The forecast time of those.
  int waiting_tasks = 0;       ///< The ready pieces with this home that no device has been given.
  double waiting_seconds = 0;  ///< The forecast time of those.
};

/// A policy of your own. Pass it to `run`.
struct DevicePolicy {
  std::string name;  ///< `--device-policy NAME` selects it.
  /// Returns a device's index, or nothing to be asked again when the loads have changed. It is
  /// called from any thread, but one call at a time.
  std::function<std::optional<int>(const ReadyTask&, std::span<const DeviceLoad>)> choose;
};

}  // namespace selvage
