#pragma once

#include <selvage/site.hpp>

#include "scheduler/device/device.hpp"

namespace selvage {
class Backend;
}

namespace selvage::detail {

/// The tables of one launch, and copies in the memory in which it runs.
class SiteMemory {
 public:
  /// For a core or an emulated device, which work at once.
  SiteMemory() = default;
  SiteMemory(const Backend& backend, int device, Device::Stream stream)
      : backend_(&backend), device_(device), stream_(stream) {}

  void* upload(std::span<const std::byte> bytes);
  void copy(void* to, const void* from, std::int64_t bytes) const;

 private:
  const Backend* backend_ = nullptr;
  int device_ = -1;
  Device::Stream stream_ = Device::Stream::bulk;
  std::vector<std::shared_ptr<void>> tables_;
};

}  // namespace selvage::detail
