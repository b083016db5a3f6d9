#include "scheduler/device/arena.hpp"

#include <algorithm>

namespace selvage {

Memory Arena::take(std::int64_t bytes) {
  constexpr std::int64_t alignment = 256;
  constexpr std::int64_t most_spare_bytes = std::int64_t{4} << 20;
  const std::scoped_lock lock(mutex_);
  Memory allocation = newest_.lock();
  if (!allocation || used_ + bytes > size_) {
    const std::int64_t room = device_->room();
    if (bytes > room) return nullptr;
    // The sizes double, so few tables waste little.
    size_ = std::max(bytes, allocation ? std::min({2 * size_, most_spare_bytes, room / 4}) : 0);
    newest_ = allocation = device_->allocate("tables", size_);
    used_ = 0;
  }
  std::byte* start = allocation.get() + used_;
  used_ += (bytes + alignment - 1) / alignment * alignment;
  return {allocation, start};
}

}  // namespace selvage
