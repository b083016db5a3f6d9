#include "scheduler/device/memory_cache.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

/// Over a memory of so many bytes.
std::shared_ptr<MemoryCache> cache_within(std::int64_t capacity, std::int64_t& in_use) {
  return std::make_shared<MemoryCache>([capacity, &in_use](std::int64_t bytes) -> Memory {
    if (in_use + bytes > capacity) return nullptr;
    in_use += bytes;
    constexpr std::align_val_t alignment{MemoryCache::alignment};
    return {static_cast<std::byte*>(operator new(bytes, alignment)),
            [&in_use, bytes](std::byte* data) {
              in_use -= bytes;
              operator delete(data, alignment);
            }};
  });
}

TEST(MemoryCache, KeepsWhatIsInUseApartAndReusesTheRest) {
  std::int64_t in_use = 0;
  const auto cache = cache_within(1 << 30, in_use);
  Dice dice(1);
  std::vector<std::pair<Memory, int>> taken(100);
  for (int turn = 0; turn < 3000; ++turn) {
    const int place = dice.between(0, 99);
    auto& [memory, bytes] = taken[place];
    ASSERT_EQ(std::count(memory.get(), memory.get() + bytes, static_cast<std::byte>(place)), bytes);
    bytes = dice.between(0, 1 << dice.between(0, 17));
    memory = cache->take(bytes);
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(memory.get()) % MemoryCache::alignment, 0);
    std::memset(memory.get(), place, bytes);
  }
  EXPECT_LE(cache->allocations(), 3);
  taken.clear();
  EXPECT_EQ(cache->spare_bytes(), in_use);
}

TEST(MemoryCache, KeepsALittleWhenItIsTrimmed) {
  constexpr std::int64_t chunk = 1 << 20;
  std::vector<std::byte> bytes(8 * chunk);
  std::byte* next = bytes.data();
  const auto cache = std::make_shared<MemoryCache>(
      [&](std::int64_t size) {
        return Memory(std::exchange(next, next + size), [](std::byte*) {});
      },
      4 * chunk);
  std::vector<Memory> taken(6);
  for (Memory& memory : taken) memory = cache->take(chunk);
  taken.clear();
  cache->trim();
  EXPECT_EQ(cache->held_bytes(), 2 * chunk);
}

TEST(MemoryCache, GivesAllOfAMemoryWhateverItHasHeldBefore) {
  constexpr std::int64_t capacity = (3 << 20) + 512;
  std::int64_t in_use = 0;
  auto cache = cache_within(capacity, in_use);
  ASSERT_NE(cache->take(100), nullptr);
  const Memory most = cache->take(capacity - 512);
  const Memory rest = cache->take(512);
  EXPECT_TRUE(most && rest);
  EXPECT_EQ(cache->take(1), nullptr);
  cache.reset();
  EXPECT_EQ(in_use, capacity);  // What it has given out lasts.
}

}  // namespace
}  // namespace selvage::test
