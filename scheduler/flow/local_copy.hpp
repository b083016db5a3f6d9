#pragma once

#include <selvage/detail/flow_data.hpp>

#include <atomic>
#include <memory>
#include <string>

namespace selvage {

class Backend;

/// The host's memory for the arrays of one flow. Any thread may call.
class HostAllocator {
 public:
  /// With devices, the memory is pinned.
  explicit HostAllocator(const Backend* backend) : backend_(backend) {}

  std::shared_ptr<void> allocate(const std::string& name, std::int64_t bytes) const;

  /// What a pool needs to hold all of this rank's arrays, and a few batches' scratch memory.
  std::int64_t pool_bytes() const;

 private:
  friend struct LocalCopy;

  const Backend* backend_;
  std::atomic<std::int64_t> array_bytes_ = 0;
  std::atomic<std::int64_t> scratch_bytes_ = 0;
  std::atomic<std::int64_t> largest_scratch_ = 0;
};

/// One rank's copy of a handle's data. What arrives from another rank always goes into a new one,
/// and so need not wait for the readers of the old.
struct LocalCopy {
  enum class Size : std::uint8_t {
    fixed,
    bound,   ///< Until it is shrunk.
    scratch  ///< Which takes room only while its task runs.
  };

  /// Without an allocator or a type, it is a packed object, whose writer sets its size.
  LocalCopy(std::string its_name, std::int64_t its_bytes,
            std::shared_ptr<HostAllocator> its_allocator, const detail::ObjectType* its_type,
            Size its_size = Size::fixed);
  LocalCopy(const LocalCopy&) = delete;
  LocalCopy& operator=(const LocalCopy&) = delete;
  ~LocalCopy();

  /// For a writer that does not read.
  void make_room_on_host();
  /// Of an array, before anything has written it.
  void shrink(std::int64_t new_bytes);
  void adopt(std::vector<std::byte> packed);
  std::span<std::byte> host_bytes() const {
    return {static_cast<std::byte*>(on_host.get()), static_cast<std::size_t>(bytes)};
  }
  std::int64_t pool_bytes() const;

  std::string name;
  std::int64_t bytes;
  std::int64_t first_bytes;  ///< Before it was shrunk.
  Size size;
  std::shared_ptr<HostAllocator> allocator;
  const detail::ObjectType* type;
  std::shared_ptr<void> on_host;
  /// If this is the room for an array's new contents: their size, where any processor can set it.
  std::shared_ptr<std::int64_t> new_size;

  // The numbers of flow tasks, which may have ended.
  std::int64_t writer = -1;
  std::vector<std::int64_t> readers;  ///< Since that.

  int subarray = -1;  ///< Its number in the pools, once a task may take it there.

 private:
  /// Adds to, or takes from, what the allocator expects.
  void count(int sign) const;
};

}  // namespace selvage
