#include "scheduler/flow/local_copy.hpp"

#include <bit>

#include "scheduler/backend/backend.hpp"

namespace selvage {
namespace {

/// Pinning is slow, and unpinning waits for the device, so this much is kept for the next array.
constexpr std::int64_t most_recycled_bytes = std::int64_t{1} << 30;
/// For the same reason, small arrays are cut from slabs of this size.
constexpr std::int64_t slab_bytes = std::int64_t{1} << 18;
constexpr std::int64_t array_alignment = 256;

}  // namespace

std::shared_ptr<void> HostAllocator::allocate(const std::string& name, std::int64_t bytes) {
  if (bytes == 0) return nullptr;
  if (backend_ == nullptr) {
    constexpr std::align_val_t alignment{array_alignment};
    return {operator new(bytes, alignment), [](void* data) { operator delete(data, alignment); }};
  }
  if (backend_->device_count() == 0) return backend_->allocate(host, name, bytes);
  if (bytes < slab_bytes) {
    bytes =
        static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(std::max(bytes, array_alignment)));
  }
  Memory memory = take_recycled(bytes);
  if (!memory) {
    memory = backend_->allocate_shared(name, std::max(bytes, slab_bytes));
    for (std::int64_t offset = bytes; offset < slab_bytes; offset += bytes) {
      recycle({memory, memory.get() + offset}, bytes);
    }
  }
  void* data = memory.get();
  return {data, [allocator = shared_from_this(), memory = std::move(memory), bytes](void*) mutable {
            allocator->recycle(std::move(memory), bytes);
          }};
}

Memory HostAllocator::take_recycled(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto recycled = free_list_.extract(bytes);
  if (!recycled) return nullptr;
  recycled_bytes_ -= bytes;
  return std::move(recycled.mapped());
}

void HostAllocator::recycle(Memory memory, std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes >= slab_bytes && recycled_bytes_ + bytes > most_recycled_bytes) return;
  recycled_bytes_ += bytes;
  free_list_.emplace(bytes, std::move(memory));
}

LocalCopy::LocalCopy(std::string its_name, std::int64_t its_bytes,
                     std::shared_ptr<HostAllocator> its_allocator,
                     const detail::ObjectType* its_type)
    : name(std::move(its_name)),
      bytes(its_bytes),
      allocator(std::move(its_allocator)),
      type(its_type) {
  if (allocator) allocator->pool_bytes += pool_bytes();
}

LocalCopy::~LocalCopy() {
  if (allocator) allocator->pool_bytes -= pool_bytes();
}

std::int64_t LocalCopy::pool_bytes() const {
  return (std::max<std::int64_t>(bytes, 1) + array_alignment - 1) / array_alignment *
         array_alignment;
}

void LocalCopy::make_room_on_host() {
  if (type != nullptr) {
    on_host = type->make();
  } else if (allocator && !on_host) {
    on_host = allocator->allocate(name, bytes);
  }
}

void LocalCopy::adopt(std::vector<std::byte> packed) {
  const auto owner = std::make_shared<std::vector<std::byte>>(std::move(packed));
  bytes = std::ssize(*owner);
  on_host = {owner, owner->data()};
}

}  // namespace selvage
