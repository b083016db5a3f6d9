#include "scheduler/device/memory_cache.hpp"

#include <algorithm>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace selvage {
namespace {

/// Lets the address sanitizer see within the chunks.
void set_usable([[maybe_unused]] std::byte* start, [[maybe_unused]] std::int64_t bytes,
                [[maybe_unused]] bool is_usable) {
#ifdef __SANITIZE_ADDRESS__
  (is_usable ? __asan_unpoison_memory_region : __asan_poison_memory_region)(start, bytes);
#endif
}

}  // namespace

Memory MemoryCache::take(std::int64_t bytes) {
  const std::int64_t size =
      (std::max<std::int64_t>(bytes, 1) + alignment - 1) / alignment * alignment;
  std::unique_lock lock(mutex_);
  const auto best_fit = [&] { return gaps_by_size_.lower_bound({size, nullptr}); };
  if (best_fit() == gaps_by_size_.end() && !grow(size)) return nullptr;
  const std::int64_t room = best_fit()->first;
  std::byte* start = best_fit()->second;
  remove_gap(start, room);
  if (room > size) add_gap(start + size, room - size);
  lock.unlock();
  set_usable(start, bytes, true);
  return {start,
          [cache = shared_from_this(), size](std::byte* first) { cache->give_back(first, size); }};
}

/// The unused chunks are all too small. Freeing as much of them keeps what it holds near the need.
bool MemoryCache::grow(std::int64_t bytes) {
  constexpr std::int64_t least_chunk = std::int64_t{1} << 20;
  const std::int64_t usual = std::min(std::max(held_ / 8, least_chunk), most_surplus_);
  Chunk chunk{nullptr, std::max(bytes, usual / alignment * alignment)};
  free_unused_chunks(spare_ - bytes);
  chunk.memory = source_(chunk.bytes);
  if (!chunk.memory) {
    free_unused_chunks(0);
    chunk = {source_(bytes), bytes};
  }
  if (!chunk.memory) return false;
  ++allocations_;
  held_ += chunk.bytes;
  std::byte* start = chunk.memory.get();
  set_usable(start, chunk.bytes, false);
  add_gap(start, chunk.bytes);
  chunks_[start] = std::move(chunk);
  return true;
}

void MemoryCache::trim() {
  const std::scoped_lock lock(mutex_);
  free_unused_chunks(std::max(held_ - spare_, most_surplus_) / 2);
}

void MemoryCache::free_unused_chunks(std::int64_t kept_bytes) {
  for (auto chunk = chunks_.begin(); chunk != chunks_.end() && spare_ > kept_bytes;) {
    const std::int64_t bytes = chunk->second.bytes;
    if (!gaps_by_size_.contains({bytes, chunk->first})) {
      ++chunk;
      continue;
    }
    remove_gap(chunk->first, bytes);
    held_ -= bytes;
    chunk = chunks_.erase(chunk);
  }
}

void MemoryCache::give_back(std::byte* start, std::int64_t bytes) {
  set_usable(start, bytes, false);
  const std::scoped_lock lock(mutex_);
  if (const auto after = gaps_.find(start + bytes);
      after != gaps_.end() && !chunks_.contains(after->first)) {
    bytes += after->second;
    remove_gap(after->first, after->second);
  }
  if (const auto next = gaps_.lower_bound(start);
      next != gaps_.begin() && !chunks_.contains(start)) {
    const auto [before, its_bytes] = *std::prev(next);
    if (before + its_bytes == start) {
      remove_gap(before, its_bytes);
      start = before;
      bytes += its_bytes;
    }
  }
  add_gap(start, bytes);
}

void MemoryCache::add_gap(std::byte* start, std::int64_t bytes) {
  gaps_[start] = bytes;
  gaps_by_size_.emplace(bytes, start);
  spare_ += bytes;
}

void MemoryCache::remove_gap(std::byte* start, std::int64_t bytes) {
  gaps_.erase(start);
  gaps_by_size_.erase({bytes, start});
  spare_ -= bytes;
}

}  // namespace selvage
