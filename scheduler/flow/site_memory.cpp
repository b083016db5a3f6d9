#include "scheduler/flow/site_memory.hpp"

#include <cstring>

#include "scheduler/backend/backend.hpp"
#include "scheduler/flow/local_copy.hpp"

namespace selvage {

void* Site::upload_bytes(std::span<const std::byte> bytes) const { return memory->upload(bytes); }

void* detail::SiteMemory::upload(std::span<const std::byte> bytes) {
  if (bytes.empty()) return nullptr;
  const std::int64_t size = std::ssize(bytes);
  void* on_host = tables_.emplace_back(HostAllocator(backend_).allocate("table", size)).get();
  std::memcpy(on_host, bytes.data(), size);
  if (backend_ == nullptr) return on_host;
  // If the pool has all of the device's memory, kernels use the pinned copy.
  const Memory near = backend_->device(device_).allocate_if_room("table", size);
  if (!near) return on_host;
  copy(near.get(), on_host, size);
  return tables_.emplace_back(near).get();
}

void detail::SiteMemory::copy(void* to, const void* from, std::int64_t bytes) const {
  if (bytes == 0) return;
  if (backend_ == nullptr) {
    std::memcpy(to, from, bytes);
  } else {
    backend_->device(device_).copy(stream_, to, from, bytes);
  }
}

}  // namespace selvage
