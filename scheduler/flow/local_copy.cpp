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

std::int64_t HostAllocator::pool_bytes() const {
  constexpr std::int64_t tasks_at_once = 96;
  return array_bytes_ + std::min(scratch_bytes_.load(), tasks_at_once * largest_scratch_);
}

LocalCopy::LocalCopy(std::string its_name, std::int64_t its_bytes,
                     std::shared_ptr<HostAllocator> its_allocator,
                     const detail::ObjectType* its_type, Size its_size)
    : name(std::move(its_name)),
      bytes(its_bytes),
      first_bytes(its_bytes),
      size(its_size),
      allocator(std::move(its_allocator)),
      type(its_type) {
  count(1);
}

LocalCopy::~LocalCopy() { count(-1); }

void LocalCopy::count(int sign) const {
  constexpr int usual_shrinking = 16;  // If they shrink less, the pool grows again.
  if (!allocator) return;
  if (size != Size::scratch) {
    allocator->array_bytes_ += sign * (pool_bytes() / (size == Size::bound ? usual_shrinking : 1));
    return;
  }
  allocator->scratch_bytes_ += sign * pool_bytes();
  if (sign > 0)
    allocator->largest_scratch_ = std::max(allocator->largest_scratch_.load(), pool_bytes());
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
  count(-1);
  bytes = new_bytes;
  size = Size::fixed;
  count(1);
}

void LocalCopy::adopt(std::vector<std::byte> packed) {
  const auto owner = std::make_shared<std::vector<std::byte>>(std::move(packed));
  bytes = std::ssize(*owner);
  on_host = {owner, owner->data()};
}

}  // namespace selvage
