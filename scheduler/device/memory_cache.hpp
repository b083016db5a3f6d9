#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>

namespace selvage {

using Memory = std::shared_ptr<std::byte>;

/// Cuts the allocations of one memory from a few large chunks, and keeps what is given back. A
/// device's driver is slow and waits for its kernels, and the host's fresh pages must be cleared.
/// Any thread may call. What it gives out may outlive it.
class MemoryCache : public std::enable_shared_from_this<MemoryCache> {
 public:
  static constexpr std::int64_t alignment = 256;
  /// Gives an aligned chunk, or null if there is no room.
  using Source = std::function<Memory(std::int64_t bytes)>;

  /// No chunk is larger than its first use and `most_surplus`.
  explicit MemoryCache(Source source, std::int64_t most_surplus = std::int64_t{256} << 20)
      : source_(std::move(source)), most_surplus_(most_surplus) {}

  /// Null if there is no room.
  Memory take(std::int64_t bytes);
  /// Frees unused chunks, until the spare bytes are at most half of those in use, or of
  /// `most_surplus`. The next regrid needs about as much again for its tables.
  void trim();

  std::int64_t held_bytes() const { return held_; }
  std::int64_t spare_bytes() const { return spare_; }
  /// The chunks that it has asked for so far.
  std::int64_t allocations() const { return allocations_; }

 private:
  struct Chunk {
    Memory memory;
    std::int64_t bytes;
  };

  bool grow(std::int64_t bytes);
  void free_unused_chunks(std::int64_t kept_bytes);
  void give_back(std::byte* start, std::int64_t bytes);
  void add_gap(std::byte* start, std::int64_t bytes);
  void remove_gap(std::byte* start, std::int64_t bytes);

  Source source_;
  std::int64_t most_surplus_;
  std::mutex mutex_;
  std::map<std::byte*, Chunk> chunks_;
  std::map<std::byte*, std::int64_t> gaps_;
  std::set<std::pair<std::int64_t, std::byte*>> gaps_by_size_;
  std::atomic<std::int64_t> held_ = 0;
  std::atomic<std::int64_t> spare_ = 0;
  std::atomic<std::int64_t> allocations_ = 0;
};

}  // namespace selvage
