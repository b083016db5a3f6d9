#include "scheduler/flow/replica.hpp"

#include <bit>

#include "scheduler/backend/backend.hpp"

namespace selvage {
namespace {

/// Pinning is slow, and unpinning waits for the device, so this much is kept for the next array.
constexpr std::int64_t most_shelved_bytes = std::int64_t{1} << 30;
/// For the same reason, small arrays are cut from slabs of this size.
constexpr std::int64_t slab_bytes = std::int64_t{1} << 18;
constexpr std::int64_t array_alignment = 256;

}  // namespace

std::shared_ptr<void> HostStock::allocate(const std::string& name, std::int64_t bytes) {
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
  Memory memory = take_shelved(bytes);
  if (!memory) {
    memory = backend_->allocate_shared(name, std::max(bytes, slab_bytes));
    for (std::int64_t offset = bytes; offset < slab_bytes; offset += bytes) {
      shelve({memory, memory.get() + offset}, bytes);
    }
  }
  void* data = memory.get();
  return {data, [stock = shared_from_this(), memory = std::move(memory), bytes](void*) mutable {
            stock->shelve(std::move(memory), bytes);
          }};
}

Memory HostStock::take_shelved(std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto shelved = shelf_.extract(bytes);
  if (!shelved) return nullptr;
  shelved_bytes_ -= bytes;
  return std::move(shelved.mapped());
}

void HostStock::shelve(Memory memory, std::int64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes >= slab_bytes && shelved_bytes_ + bytes > most_shelved_bytes) return;
  shelved_bytes_ += bytes;
  shelf_.emplace(bytes, std::move(memory));
}

Replica::Replica(std::string its_name, std::int64_t its_bytes, std::shared_ptr<HostStock> its_stock,
                 const detail::ObjectType* its_type)
    : name(std::move(its_name)), bytes(its_bytes), stock(std::move(its_stock)), type(its_type) {
  if (stock) stock->pool_bytes += pool_bytes();
}

Replica::~Replica() {
  if (stock) stock->pool_bytes -= pool_bytes();
}

std::int64_t Replica::pool_bytes() const {
  return (std::max<std::int64_t>(bytes, 1) + array_alignment - 1) / array_alignment *
         array_alignment;
}

void Replica::make_room_on_host() {
  if (type != nullptr) {
    on_host = type->make();
  } else if (stock && !on_host) {
    on_host = stock->allocate(name, bytes);
  }
}

void Replica::adopt(std::vector<std::byte> packed) {
  const auto owner = std::make_shared<std::vector<std::byte>>(std::move(packed));
  bytes = std::ssize(*owner);
  on_host = {owner, owner->data()};
}

}  // namespace selvage
