#include <numeric>
#include <thread>

#include "tests/support/flows.hpp"

namespace selvage::test {
namespace {

void in_a_task(int workers, const std::function<void()>& function) {
  run_flow({.workers = workers}, [&](Flow& flow) {
    for (int rank = 0; rank < flow.ranks(); ++rank) {
      flow.insert({.name = "outer", .rank = rank}, [&](Site&) { function(); });
    }
  });
}

int fibonacci(int n) {
  if (n < 2) return n;
  std::array<int, 2> parts{};
  Group group;
  for (const int k : {0, 1}) group.spawn([&, k] { parts[k] = fibonacci(n - 1 - k); });
  group.wait();
  return parts[0] + parts[1];
}

TEST(Groups, NestedWaitsEndOnAnyNumberOfThreads) {
  EXPECT_EQ(fibonacci(10), 55) << "outside a task";
  for (const int workers : {1, 2, 4}) in_a_task(workers, [] { EXPECT_EQ(fibonacci(17), 1597); });
}

int descend(int levels) {
  std::array<volatile char, 8192> ballast{};
  ballast.back() = 1;
  if (levels == 0) return 0;
  int below = 0;
  Group group;
  group.spawn([&] { below = descend(levels - 1); });
  group.wait();
  return below + ballast.back();
}

TEST(Groups, GoDeeperThanOneStackCould) {
  in_a_task(1, [] { EXPECT_EQ(descend(1500), 1500); });
}

TEST(Groups, MembersRunSideBySide) {
  in_a_task(2, [] {
    std::atomic<int> arrived = 0;
    Group group;
    for (int n = 0; n < 2; ++n) {
      group.spawn([&] {
        for (++arrived; arrived < 2;) std::this_thread::yield();
      });
    }
    group.wait();
    EXPECT_EQ(arrived, 2);
  });
}

TEST(Groups, MembersOfSeveralGroupsWaitForEachOtherOnOneThread) {
  in_a_task(1, [] {
    constexpr int members = 60;
    std::vector<int> order;
    std::array<Group, 3> groups;
    for (int n = 0; n < members; ++n) {
      const int turn = n * 7 % members;
      groups[n % 3].spawn([&, turn] {
        yield_until([&] { return std::ssize(order) == turn; });
        order.push_back(turn);
      });
    }
    for (Group& group : groups) group.wait();
    EXPECT_EQ(order.size(), members);
    EXPECT_TRUE(std::is_sorted(order.begin(), order.end()));
  });
}

TEST(Groups, HundredsMayWaitAtOnce) {
  in_a_task(1, [] {
    int arrived = 0;
    int left = 0;
    Group group;
    for (int n = 0; n < 200; ++n) {
      group.spawn([&] {
        ++arrived;
        yield_until([&] { return arrived == 200; });
        ++left;
      });
    }
    group.wait();
    EXPECT_EQ(left, 200);
  });
}

TEST(Groups, AMemberMaySpawnMore) {
  in_a_task(3, [] {
    std::atomic<int> count = 0;
    Group group;
    const std::function<void(int)> visit = [&](int depth) {
      ++count;
      for (int n = 0; n < 2 && depth > 0; ++n) group.spawn([&, depth] { visit(depth - 1); });
    };
    visit(8);
    group.wait();
    EXPECT_EQ(count, 511);
  });
}

TEST(Groups, WaitPassesOnAnExceptionAndTheGroupGoesOn) {
  const auto check = [] {
    Group group;
    group.spawn([] {
      Group inner;
      inner.spawn([] { throw std::domain_error("deep down"); });
      inner.wait();
    });
    EXPECT_TRUE(refuses<std::domain_error>([&] { group.wait(); }, {"deep down"}));
    bool has_run = false;
    group.spawn([&] { has_run = true; });
    group.wait();
    EXPECT_TRUE(has_run);
  };
  check();
  in_a_task(2, check);
}

TEST(Groups, EachTaskKeepsTheExceptionThatItIsHandling) {
  in_a_task(1, [] {
    int turn = 0;
    Group group;
    for (int n = 0; n < 3; ++n) {
      group.spawn([&] {
        const int mine = turn++;
        try {
          throw std::runtime_error(std::to_string(mine));
        } catch (...) {
          yield_until([&] { return turn == 3 + mine; });
          EXPECT_TRUE(refuses<std::runtime_error>([] { throw; }, {std::to_string(mine)}));
          ++turn;
        }
      });
    }
    group.wait();
  });
}

TEST(Groups, AnExceptionThatNobodyWaitsForEndsTheRunAndUnwindsWhatWaits) {
  if (world().size() > 1) GTEST_SKIP() << "other ranks are ended by MPI_Abort";
  for (const int workers : {1, 3}) {
    const auto witness = std::make_shared<int>();
    std::atomic<int> waiting = 0;
    const auto task = [&] {
      Group others;
      for (int n = 0; n < 5; ++n) {
        others.spawn([&] {
          const std::shared_ptr<const int> held = witness;
          ++waiting;
          yield_until([] { return false; });
        });
      }
      yield_until([&] { return waiting == 5; });
      Group careless;
      careless.spawn([] { throw std::runtime_error("unheard"); });
    };
    EXPECT_TRUE(refuses<std::runtime_error>([&] { in_a_task(workers, task); },
                                            {"inserted task 'outer'", "unheard"}));
    EXPECT_EQ(witness.use_count(), 1);
  }
}

TEST(Yielding, PassesOnWhatItsConditionThrows) {
  in_a_task(1, [] {
    int calls = 0;
    const auto condition = [&] { return ++calls == 3 ? throw std::domain_error("third") : false; };
    EXPECT_TRUE(refuses<std::domain_error>([&] { yield_until(condition); }, {"third"}));
  });
}

TEST(Yielding, AThreadSendsWhileItsEarlierTasksAwaitMessages) {
  const Communicator ring;
  const int next = (ring.rank() + 1) % ring.size();
  const int previous = (ring.rank() + ring.size() - 1) % ring.size();
  std::array<int, 4> received{};
  const auto pass = [&](bool sends, int tag) {
    int value = 10 * ring.rank() + tag;
    const std::span bytes = std::as_writable_bytes(std::span(&value, 1));
    Request request;
    sends ? ring.offer(bytes, next, tag, request) : ring.receive(bytes, previous, tag, request);
    yield_until([&] { return request.test(); });
    if (!sends) received[tag] = value;
  };
  run_flow({}, [&](Flow& flow) {
    for (int n = 0; n < 8 * flow.ranks(); ++n) {
      const int turn = n / flow.ranks();
      flow.insert({.name = "pass", .rank = n % flow.ranks()},
                  [&, turn](Site&) { pass(turn >= 4, turn % 4); });
    }
  });
  for (int tag = 0; tag < 4; ++tag) EXPECT_EQ(received[tag], 10 * previous + tag);
}

TEST(LocalFlows, RunWithinATask) {
  EXPECT_TRUE(refuses<std::logic_error>([] { Flow::local([](Flow&) {}); }, {"outside a task"}));
  for (const int workers : {1, 3}) {
    in_a_task(workers, [] {
      Flow::local([](Flow& flow) {
        EXPECT_EQ(flow.ranks(), 1);
        const auto digits = flow.create<int[]>("digits", 1, 0);
        for (int digit = 1; digit <= 5; ++digit) {
          flow.insert(
              {.name = "append", .priority = digit},
              [digit](Site&, std::span<int> number) { number[0] = 10 * number[0] + digit; },
              modify(digits));
        }
        EXPECT_EQ(flow.get(digits), std::vector{12345});
      });
    });
  }
}

}  // namespace
}  // namespace selvage::test
