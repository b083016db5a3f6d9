#pragma once

#include "scheduler/device/device.hpp"

#include <map>
#include <shared_mutex>

namespace selvage {

/// Which device each allocation belongs to, where no driver can tell.
class AddressBook {
 public:
  static AddressBook& of_process() {
    static AddressBook book;
    return book;
  }

  /// Lists `memory` for as long as the result lives. Without an owner, every device reaches it.
  Memory enter(Memory memory, std::int64_t bytes, const Device* owner) {
    std::byte* data = memory.get();
    if (data == nullptr) return nullptr;
    const std::unique_lock lock(mutex_);
    ranges_[data] = {data + bytes, owner};
    return {data, [this, memory = std::move(memory)](std::byte* first) mutable {
              std::unique_lock erasing(mutex_);
              ranges_.erase(first);
              erasing.unlock();
              memory.reset();
            }};
  }

  bool is_in_reach(const Device* device, const void* address) const {
    const std::shared_lock lock(mutex_);
    const auto after = ranges_.upper_bound(address);
    if (after == ranges_.begin()) return false;
    const Range& range = std::prev(after)->second;
    return std::less()(address, range.end) && (range.owner == nullptr || range.owner == device);
  }

 private:
  struct Range {
    const void* end;
    const Device* owner;
  };
  mutable std::shared_mutex mutex_;
  std::map<const void*, Range> ranges_;
};

}  // namespace selvage
