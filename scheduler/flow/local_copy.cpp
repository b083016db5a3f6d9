#include "scheduler/flow/local_copy.hpp"

#include <bit>

#include "scheduler/backend/backend.hpp"

namespace selvage {
namespace {

constexpr std::int64_t array_alignment = 256;

}  // namespace

std::shared_ptr<void> HostAllocator::allocate(const std::string& name, std::int64_t bytes) const {
  if (bytes == 0) return nullptr;
  if (backend_ == nullptr) {
    constexpr std::align_val_t alignment{array_alignment};
    return {operator new(bytes, alignment), [](void* data) { operator delete(data, alignment); }};
  }
  return backend_->allocate_shared(name, bytes);
}

LocalCopy::LocalCopy(std::string its_name, std::int64_t its_bytes,
                     std::shared_ptr<HostAllocator> its_allocator,
                     const detail::ObjectType* its_type)
    : name(std::move(its_name)),
      bytes(its_bytes),
      first_bytes(its_bytes),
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

void LocalCopy::shrink(std::int64_t new_bytes) {
  const std::int64_t before = pool_bytes();
  bytes = new_bytes;
  allocator->pool_bytes -= before - pool_bytes();
}

void LocalCopy::adopt(std::vector<std::byte> packed) {
  const auto owner = std::make_shared<std::vector<std::byte>>(std::move(packed));
  bytes = std::ssize(*owner);
  on_host = {owner, owner->data()};
}

}  // namespace selvage
