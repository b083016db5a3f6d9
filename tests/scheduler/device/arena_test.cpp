#include "scheduler/device/arena.hpp"

#include <gtest/gtest.h>

#include <cstring>

#include "scheduler/device/emulated_device.hpp"

namespace selvage {
namespace {

TEST(Arena, KeepsTablesApartInFewAllocationsAndFreesThem) {
  constexpr std::int64_t cap = 1 << 24;
  const auto device = make_emulated_device(0, {}, cap);
  Arena arena(*device);
  const auto size_of = [](int table) { return 1 + 37 * table; };
  std::vector<Memory> tables;
  for (int table = 0; table < 200; ++table) {
    std::memset(tables.emplace_back(arena.take(size_of(table))).get(), table, size_of(table));
  }
  for (int table = 0; table < 200; ++table) {
    const std::byte* first = tables[table].get();
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(first) % alignof(double), 0);
    EXPECT_EQ(std::count(first, first + size_of(table), static_cast<std::byte>(table)),
              size_of(table));
  }
  EXPECT_LT(device->tally().allocations, 20);
  EXPECT_EQ(arena.take(cap), nullptr);
  tables.clear();
  EXPECT_EQ(device->room(), cap);
}

}  // namespace
}  // namespace selvage
