#pragma once

#include <limits>
#include <span>

#include "scheduler/device/device.hpp"

namespace selvage {

/// A fixed stretch of one memory, which holds copies of subarrays. A copy outlives its staged task,
/// until it is stale or its room is needed. Only one thread may call at a time.
class Pool {
 public:
  /// One subarray that a staged task needs. `acquire` sets the last two.
  struct Claim {
    int subarray;
    std::int64_t bytes;
    std::uint64_t version;
    std::byte* data = nullptr;
    bool is_current = false;  ///< The copy already holds that version.
  };

  static constexpr int never = std::numeric_limits<int>::max();
  /// How far ahead that version of a subarray is next read.
  using NextUse = std::function<int(int subarray, std::uint64_t version)>;

  /// Told of a valid copy whose room is about to be given away.
  using Evicted = std::function<void(int subarray, const std::byte* data)>;

  Pool() = default;
  Pool(Memory memory, std::int64_t bytes) : memory_(std::move(memory)), capacity_(bytes) {}

  std::int64_t capacity() const { return capacity_; }
  /// Forgets all copies, and makes ready for so many subarrays.
  void reset(std::size_t subarrays);
  /// Makes ready for more, and keeps the copies.
  void extend(std::size_t subarrays) { newest_.resize(subarrays, nowhere); }
  bool holds(int subarray, std::uint64_t version) const;

  /// Finds room for all the claims or for none, evicting what is needed last.
  bool acquire(std::span<Claim> claims, const NextUse& next_use, const Evicted& evicted = nullptr);
  /// From now on, other claims find this one's copy.
  void publish(const Claim& claim);
  /// With a version, the copy holds it and is kept.
  void release(const Claim& claim, std::optional<std::uint64_t> version);
  /// A subarray's newest copy, or null.
  const std::byte* find(int subarray) const;
  /// For these two, the copies must be unclaimed.
  void forget(int subarray);
  void evict_all(const Evicted& evicted);

 private:
  static constexpr std::int64_t nowhere = -1;

  struct Copy {
    std::int64_t offset;
    std::int64_t bytes;
    int subarray;
    int users = 0;
    std::optional<std::uint64_t> version = std::nullopt;
  };

  std::size_t index_at(std::int64_t offset) const;
  bool try_acquire(std::span<Claim> claims, const NextUse& next_use, const Evicted& evicted);
  void reuse(Claim& claim);
  bool place(Claim& claim);
  bool evict_one(const NextUse& next_use, const Evicted& evicted);
  void evict(std::size_t index, const Evicted& evicted);
  void erase(std::size_t index);

  Memory memory_;
  std::int64_t capacity_ = 0;
  std::int64_t claimed_bytes_ = 0;
  std::vector<Copy> copies_;          // by offset
  std::vector<std::int64_t> newest_;  // by subarray: the offset of the copy that was kept last
};

}  // namespace selvage
