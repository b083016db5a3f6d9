#include "scheduler/memory/pool.hpp"

#include <algorithm>

namespace selvage {

void Pool::reset(std::size_t subarrays) {
  copies_.clear();
  copies_.reserve(2 * subarrays);
  newest_.assign(subarrays, nowhere);
  claimed_bytes_ = 0;
}

std::size_t Pool::index_at(std::int64_t offset) const {
  const auto is_before = [&](const Copy& copy) { return copy.offset < offset; };
  return std::partition_point(copies_.begin(), copies_.end(), is_before) - copies_.begin();
}

bool Pool::holds(int subarray, std::uint64_t version) const {
  return newest_[subarray] != nowhere && copies_[index_at(newest_[subarray])].version == version;
}

bool Pool::acquire(std::span<Claim> claims, const NextUse& next_use, const Evicted& evicted) {
  std::int64_t missing = 0;
  for (const Claim& claim : claims)
    missing += holds(claim.subarray, claim.version) ? 0 : claim.bytes;
  if (claimed_bytes_ + missing > capacity_) return false;
  if (try_acquire(claims, next_use, evicted)) return true;
  if (claimed_bytes_ > 0) return false;
  // Its own valid copies have split the room, and no other staged task will free any.
  evict_all(evicted);
  return try_acquire(claims, next_use, evicted);
}

bool Pool::try_acquire(std::span<Claim> claims, const NextUse& next_use, const Evicted& evicted) {
  for (Claim& claim : claims) reuse(claim);
  const bool fits = std::all_of(claims.begin(), claims.end(), [&](Claim& claim) {
    while (claim.data == nullptr && !place(claim)) {
      if (!evict_one(next_use, evicted)) return false;
    }
    return true;
  });
  if (fits) return true;
  for (const Claim& claim : claims) {
    if (claim.data == nullptr) continue;
    release(claim, claim.is_current ? std::optional(claim.version) : std::nullopt);
  }
  return false;
}

void Pool::reuse(Claim& claim) {
  claim.data = nullptr;
  claim.is_current = holds(claim.subarray, claim.version);
  if (newest_[claim.subarray] == nowhere) return;
  Copy& copy = copies_[index_at(newest_[claim.subarray])];
  if (!claim.is_current) {
    if (copy.users > 0) return;
    copy.version.reset();
  }
  if (copy.users++ == 0) claimed_bytes_ += copy.bytes;
  claim.data = memory_.get() + copy.offset;
}

bool Pool::place(Claim& claim) {
  std::int64_t offset = 0;
  auto next = copies_.begin();
  for (; next != copies_.end() && next->offset - offset < claim.bytes; ++next) {
    offset = next->offset + next->bytes;
  }
  if (offset + claim.bytes > capacity_) return false;
  copies_.insert(next, {offset, claim.bytes, claim.subarray, 1});
  claimed_bytes_ += claim.bytes;
  claim.data = memory_.get() + offset;
  return true;
}

bool Pool::evict_one(const NextUse& next_use, const Evicted& evicted) {
  std::size_t victim = 0;
  int farthest = -1;
  for (std::size_t index = 0; index < copies_.size() && farthest < never; ++index) {
    const Copy& copy = copies_[index];
    if (copy.users > 0) continue;
    const bool is_newest = copy.version && newest_[copy.subarray] == copy.offset;
    const int distance = is_newest ? next_use(copy.subarray, *copy.version) : never;
    if (distance > farthest) std::tie(victim, farthest) = std::pair(index, distance);
  }
  if (farthest >= 0) evict(victim, evicted);
  return farthest >= 0;
}

void Pool::evict(std::size_t index, const Evicted& evicted) {
  const Copy& copy = copies_[index];
  if (evicted && newest_[copy.subarray] == copy.offset) evicted(copy.subarray, find(copy.subarray));
  erase(index);
}

void Pool::evict_all(const Evicted& evicted) {
  while (!copies_.empty()) evict(copies_.size() - 1, evicted);
}

const std::byte* Pool::find(int subarray) const {
  return newest_[subarray] == nowhere ? nullptr : memory_.get() + newest_[subarray];
}

void Pool::forget(int subarray) {
  if (newest_[subarray] != nowhere) erase(index_at(newest_[subarray]));
}

void Pool::publish(const Claim& claim) {
  Copy& copy = copies_[index_at(claim.data - memory_.get())];
  copy.version = claim.version;
  newest_[copy.subarray] = copy.offset;
}

void Pool::erase(std::size_t index) {
  const Copy& copy = copies_[index];
  if (newest_[copy.subarray] == copy.offset) newest_[copy.subarray] = nowhere;
  copies_.erase(copies_.begin() + static_cast<std::ptrdiff_t>(index));
}

void Pool::release(const Claim& claim, std::optional<std::uint64_t> version) {
  const std::size_t index = index_at(claim.data - memory_.get());
  Copy& copy = copies_[index];
  copy.version = version;
  if (version) newest_[copy.subarray] = copy.offset;
  if (--copy.users > 0) return;
  claimed_bytes_ -= copy.bytes;
  if (!version) erase(index);
}

}  // namespace selvage
