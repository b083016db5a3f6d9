#pragma once

#include "scheduler/device/device.hpp"

namespace selvage {

/// Cuts many small tables from a few allocations, since each of those is a call to the driver.
/// An allocation goes with the last of its tables.
class Arena {
 public:
  explicit Arena(Device& device) : device_(&device) {}

  /// Null if the device has no room. Any thread may call.
  Memory take(std::int64_t bytes);

 private:
  Device* device_;
  std::mutex mutex_;
  std::weak_ptr<std::byte> newest_;
  std::int64_t size_ = 0;
  std::int64_t used_ = 0;
};

}  // namespace selvage
