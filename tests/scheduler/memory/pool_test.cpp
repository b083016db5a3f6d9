#include "scheduler/memory/pool.hpp"

#include <map>

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

using Claims = std::vector<Pool::Claim>;

Pool pool_of(std::int64_t bytes, int subarrays) {
  const auto storage = std::make_shared<std::vector<std::byte>>(bytes);
  Pool pool(Memory(storage, storage->data()), bytes);
  pool.reset(subarrays);
  return pool;
}

TEST(Pool, EvictsWhatIsNeededLast) {
  // On a cycle of ten with room for four, evicting the oldest would never find a copy again.
  Pool pool = pool_of(4, 10);
  int found = 0;
  for (int now = 0; now < 100; ++now) {
    Claims claims{{now % 10, 1, 0}};
    ASSERT_TRUE(
        pool.acquire(claims, [&](int subarray, auto) { return (subarray + 100 - now) % 10; }));
    found += claims[0].is_current ? 1 : 0;
    pool.release(claims[0], 0);
  }
  EXPECT_EQ(found, 30);
}

TEST(Pool, AValidCopyInTheMiddleDoesNotBlockAStagedTaskThatFits) {
  Pool pool = pool_of(10, 3);
  const auto soon = [](int, auto) { return 1; };
  Claims first{{0, 4, 0}, {1, 2, 0}};
  ASSERT_TRUE(pool.acquire(first, soon));
  for (const Pool::Claim& claim : first) pool.release(claim, 0);
  Claims second{{1, 2, 0}, {2, 8, 0}};
  EXPECT_TRUE(pool.acquire(second, soon));
}

TEST(Pool, ACurrentCopyHoldsWhatWasWrittenToIt) {
  constexpr int subarrays = 12;
  Dice dice(3);
  Pool pool = pool_of(40, subarrays);
  std::array<std::uint64_t, subarrays> versions{};
  const auto mark_of = [](const Pool::Claim& claim) {
    return static_cast<std::byte>(claim.subarray + subarrays * (claim.version % 20));
  };
  const auto is_intact = [&](const Pool::Claim& claim) {
    return std::count(claim.data, claim.data + claim.bytes, mark_of(claim)) == claim.bytes;
  };
  std::vector<Claims> staged_tasks;
  int found = 0;
  for (int turn = 0; turn < 5000; ++turn) {
    const int first = dice.between(0, subarrays - 2);
    if (dice.one_in(8)) ++versions[first];
    Claims claims{{first, 1 + first, versions[first]}, {first + 1, 2 + first, versions[first + 1]}};
    const bool fits = pool.acquire(claims, [&](int, auto) { return dice.between(0, 9); });
    ASSERT_TRUE(fits || !staged_tasks.empty());
    for (const Pool::Claim& claim : fits ? claims : Claims()) {
      ASSERT_TRUE(!claim.is_current || is_intact(claim));
      found += claim.is_current ? 1 : 0;
      std::fill_n(claim.data, claim.bytes, mark_of(claim));
    }
    if (fits) staged_tasks.push_back(claims);
    if (fits && dice.one_in(2)) continue;
    for (const Pool::Claim& claim : staged_tasks.front()) {
      ASSERT_TRUE(is_intact(claim));
      pool.release(claim, claim.version);
    }
    staged_tasks.erase(staged_tasks.begin());
  }
  EXPECT_GT(found, 500);
}

}  // namespace
}  // namespace selvage::test
