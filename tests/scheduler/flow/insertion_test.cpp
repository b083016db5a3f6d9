#include <bit>
#include <numeric>

#include "scheduler/device/policies.hpp"
#include "tests/support/flows.hpp"

namespace selvage::test {
namespace {

using Word = std::uint64_t;
using Words = std::vector<Word>;

/// An object whose size changes.
struct Bag {
  Words words;

  std::vector<std::byte> pack() const {
    const std::span bytes = std::as_bytes(std::span(words));
    return {bytes.begin(), bytes.end()};
  }
  void unpack(std::span<const std::byte> bytes) {
    words.resize(bytes.size() / sizeof(Word));
    std::copy(bytes.begin(), bytes.end(), std::as_writable_bytes(std::span(words)).begin());
  }
};

Word mixed(Word state, std::span<const Word> words) {
  for (const Word word : words) state = (std::rotl(state, 17) ^ word) * 0x9e3779b97f4a7c15 + 1;
  return state;
}
Word mixed(Word state, const Bag& bag) { return mixed(state, bag.words); }

void spread(Word state, std::span<Word> words) {
  for (Word& word : words) word = state = mixed(state, std::span(&state, 1)) + state;
}
void spread(Word state, Bag& bag) {
  bag.words.resize((state >> 40) % 50);
  spread(state, bag.words);
}

/// Each task hashes all that it reads, and spreads that over all that it writes. The same function
/// runs at once on plain copies of the data.
class RandomProgram {
 public:
  RandomProgram(Flow& flow, unsigned seed) : flow_(flow), dice_(seed) {
    arrays_.resize(dice_.between(1, 14));
    bags_.resize(dice_.between(1, 3));
    for (auto& array : arrays_) renew(array);
    for (auto& bag : bags_) bag.handle = flow.create<Bag>("bag", any_rank());
    if (dice_.one_in(2)) flow.set_window(dice_.between(1, 8) + flow.rank());
  }

  void run(int tasks) {
    for (int n = 0; n < tasks; ++n) step();
    for (auto& array : arrays_) EXPECT_EQ(flow_.get(array.handle), array.plain);
    for (auto& bag : bags_) EXPECT_EQ(flow_.get(bag.handle).words, bag.plain.words);
  }

 private:
  template <class T, class Plain>
  struct Twins {
    Handle<T> handle;
    Plain plain;
  };
  using Array = Twins<Word[], Words>;

  int any_rank() { return dice_.between(0, flow_.ranks() - 1); }
  template <class Twin>
  Twin& any(std::vector<Twin>& twins) {
    return twins[dice_.between(0, static_cast<int>(twins.size()) - 1)];
  }
  void renew(Array& array) {
    array.plain.assign(dice_.one_in(12) ? 0 : dice_.between(1, 600), 0);
    array.handle = flow_.create<Word[]>("array", array.plain.size(), any_rank());
  }

  void step() {
    const int choice = dice_.between(0, 39);
    if (choice == 0) renew(any(arrays_));
    if (choice == 1) flow_.drop_copies(any(arrays_).handle);
    if (choice == 2) flow_.drop_copies(any(bags_).handle);
    if (choice == 3 && dice_.one_in(4)) flow_.wait();
    Array& first = any(arrays_);
    Array& second = any(arrays_);
    if (choice % 8 == 0) {
      add(Runs::on_cores, first, second, any(bags_));
    } else if (choice % 8 == 1) {
      add(Runs::on_cores, any(bags_), first, second);
    } else {
      const Runs runs = dice_.pick<Runs>({Runs::on_cores, Runs::on_devices, Runs::anywhere});
      add(runs, first, second, any(arrays_));
    }
  }

  template <class A, class B, class C>
  void add(Runs runs, A& a, B& b, C& c) {
    Insertion how{"mix", dice_.between(-2, 2), runs, dice_.one_in(6)};
    if (dice_.one_in(5)) how.rank = any_rank();
    const auto salt = static_cast<Word>(dice_.between(1, 1 << 30));
    const auto overwrite = [salt](Site&, const auto& x, const auto& y, auto&& z) {
      spread(mixed(mixed(salt, x), y), z);
    };
    const auto update = [salt](Site&, const auto& x, const auto& y, auto&& z) {
      const Word state = mixed(mixed(mixed(salt, x), y), z);
      if (state % 16 == 0) yield_until([asked = 0]() mutable { return ++asked == 3; });
      spread(state, z);
    };
    const auto swirl = [salt](Site&, const auto& x, auto&& y, auto&& z) {
      const Word state = mixed(mixed(mixed(salt, x), y), z);
      spread(state, y);
      spread(state + 1, z);
    };
    Site site;
    const int choice = dice_.between(0, 5);
    if (choice == 0) {
      flow_.insert(how, overwrite, read(a.handle), read(b.handle), write(c.handle));
      overwrite(site, a.plain, b.plain, c.plain);
    } else if (choice == 1) {
      flow_.insert(how, swirl, read(a.handle), modify(b.handle), modify(c.handle));
      swirl(site, a.plain, b.plain, c.plain);
    } else {
      flow_.insert(how, update, read(a.handle), read(b.handle), modify(c.handle));
      update(site, a.plain, b.plain, c.plain);
    }
  }

  Flow& flow_;
  Dice dice_;
  std::vector<Array> arrays_;
  std::vector<Twins<Bag, Bag>> bags_;
};

/// Each rank has its own.
FlowRig random_flow_rig(unsigned seed, int least_devices, int most_devices) {
  Dice dice(((world().rank() + 1) << 20) + seed);
  FlowRig rig{dice.between(1, 3), dice.between(least_devices, most_devices), true};
  if (dice.one_in(2)) rig.device_memory = dice.between(15, 30) << 10;  // One task takes up to 14.3.
  if (dice.one_in(2)) rig.policy = dice.pick(built_in_policies());
  if (dice.one_in(2)) rig.shuffle_seed = seed;
  if (dice.one_in(4)) rig.latency = 1e-4;
  return rig;
}

/// With --gtest_repeat, each round has other seeds.
void check_random_programs(int least_devices, int most_devices) {
  static unsigned seed = 0;
  for (int n = 0; n < 16 / world().size(); ++n) {
    SCOPED_TRACE("seed " + std::to_string(++seed));
    run_flow(random_flow_rig(seed, least_devices, most_devices),
             [&](Flow& flow) { RandomProgram(flow, seed).run(120); });
  }
}

TEST(RandomFlows, OnCoresEqualTheirSequentialExecution) { check_random_programs(0, 0); }
TEST(RandomFlows, OnOneDeviceEqualTheirSequentialExecution) { check_random_programs(1, 1); }
TEST(RandomFlows, OnUnlikeRanksEqualTheirSequentialExecution) { check_random_programs(0, 3); }

const auto set_to_one = [](Site&, int& value) { value = 1; };

TEST(Insertion, ReadyTasksStartByUrgencyThenPriorityThenOrder) {
  std::string order;
  run_flow({}, [&](Flow& flow) {
    for (const auto& [letter, priority] :
         {std::pair('a', 0), {'b', 2}, {'c', -1}, {'d', 2}, {'e', -5}}) {
      flow.insert({.name = "note", .priority = priority, .urgent = letter == 'e', .rank = 0},
                  [&order, mine = letter](Site&) { order += mine; });
    }
  });
  EXPECT_EQ(order, world().is_root() ? "ebdac" : "");
}

TEST(Insertion, TheWindowBoundsTheTasksInFlight) {
  std::atomic<int> ended = 0;
  int most = 0;
  run_flow({}, [&](Flow& flow) {
    flow.set_window(5);
    for (int inserted = 1; inserted <= 100; ++inserted) {
      flow.insert({.name = "count", .rank = 0}, [&](Site&) { ++ended; });
      most = std::max(most, inserted - ended);
    }
  });
  EXPECT_EQ(most, world().is_root() ? 5 : 100);
}

TEST(Insertion, ReadersRunSideBySide) {
  std::atomic<int> reading = 0;
  run_flow({}, [&](Flow& flow) {
    const auto value = flow.create<int>("value", 0);
    const auto meet = [&](Site&, const int&) {
      ++reading;
      yield_until([&] { return reading == 3; });
    };
    for (int n = 0; n < 3; ++n) flow.insert({.name = "meet"}, meet, read(value));
    flow.insert({.name = "after"}, [&](Site&, int&) { EXPECT_EQ(reading, 3); }, modify(value));
  });
}

TEST(Insertion, AValueSpreadsAlongATreeOnceForEachWrite) {
  constexpr int writes = 3;
  const FlowTally tally = run_flow({}, [&](Flow& flow) {
    const auto value = flow.create<int>("value", 0);
    for (int n = 1; n <= writes; ++n) {
      flow.insert({.name = "raise"}, [](Site&, int& it) { ++it; }, modify(value));
      for (int reader = 0; reader < 2 * flow.ranks(); ++reader) {
        flow.insert(
            {.name = "look", .rank = reader % flow.ranks()},
            [n](Site&, const int& it) { EXPECT_EQ(it, n); }, read(value));
      }
    }
  });
  const auto sent = static_cast<double>(tally.messages);
  EXPECT_EQ(world().sum(sent), writes * (world().size() - 1));
  EXPECT_EQ(world().max(sent), writes * std::bit_width<unsigned>(world().size() - 1));
  EXPECT_EQ(tally.tasks, writes * (world().is_root() ? 3 : 2));
}

struct Counted : Bag {
  static inline std::atomic<int> alive = 0;
  Counted() { ++alive; }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { --alive; }
};

TEST(Insertion, MemoryGoesWithTheCopiesAndTheLastHandle) {
  Handle<Counted> survivor;
  run_flow({.workers = 2}, [&](Flow& flow) {
    auto counted = flow.create<Counted>("counted", 0);
    for (int rank = 0; rank < flow.ranks(); ++rank) {
      flow.insert({.name = "look", .rank = rank}, [](Site&, const Counted&) {}, read(counted));
    }
    flow.wait();
    EXPECT_EQ(Counted::alive, 1);
    flow.drop_copies(counted);
    EXPECT_EQ(Counted::alive, flow.rank() == 0 ? 1 : 0);
    flow.insert({.name = "last"}, [](Site&, Counted&) {}, modify(counted));
    counted = {};
    flow.wait();
    EXPECT_EQ(Counted::alive, 0);
    survivor = flow.create<Counted>("survivor", 0);
    flow.insert({.name = "make"}, [](Site&, Counted&) {}, write(survivor));
  });
  EXPECT_EQ(Counted::alive, 0);
  const auto reuse = [&](Flow& flow) { flow.drop_copies(survivor); };
  EXPECT_TRUE(
      refuses<std::runtime_error>([&] { run_flow({}, reuse); }, {"'survivor'", "another flow"}));
}

TEST(Insertion, MoreMessagesThanTagsOnALargeGrid) {
  if (world().size() != 2) GTEST_SKIP() << "one pair of ranks is enough";
  constexpr int count = 40000;
  run_flow({}, [&](Flow& flow) {
    flow.set_window(1 << 20);
    const auto sum = flow.create<Word[]>("sum", 1, 1);
    for (Word n = 1; n <= count; ++n) {
      const auto term = flow.create<Word[]>("term", 1, 0);
      flow.insert({.name = "set"}, [n](Site&, std::span<Word> it) { it[0] = n; }, write(term));
      flow.insert(
          {.name = "add"},
          [n](Site&, std::span<const Word> it, std::span<Word> all) { all[0] += n * it[0]; },
          read(term), modify(sum));
    }
    EXPECT_EQ(flow.get(sum), Words{Word{count} * (count + 1) * (2 * count + 1) / 6});
  });
}

/// It takes 4 GiB, so it runs only with --gtest_also_run_disabled_tests.
TEST(Insertion, DISABLED_AMessageMayExceed2GiB) {
  constexpr std::size_t count = (std::size_t{1} << 28) + 1000;
  run_flow({}, [&](Flow& flow) {
    const auto huge = flow.create<Word[]>("huge", count, 0);
    const auto number = [](Site&, std::span<Word> all) { std::iota(all.begin(), all.end(), 0); };
    const auto check = [](Site&, std::span<const Word> all) {
      Word next = 0;
      EXPECT_TRUE(std::all_of(all.begin(), all.end(), [&](Word word) { return word == next++; }));
    };
    flow.insert({.name = "number"}, number, write(huge));
    flow.insert({.name = "check", .rank = flow.ranks() - 1}, check, read(huge));
  });
}

TEST(FlowErrors, AllRanksHearOfATaskThatThrowsAndNoneRunsWhatFollowsFromIt) {
  for (const int devices : {0, 1, 2}) {
    std::atomic<int> followers = 0;
    run_flow({.workers = 2, .devices = devices, .emulated = true}, [&](Flow& flow) {
      const auto tile = flow.create<int[]>("A(1,1)", 9, flow.ranks() - 1);
      const auto fail = [](Site&, std::span<int>) { throw std::domain_error("a tiny pivot: ε"); };
      flow.insert({.name = "factor", .runs = Runs::on_devices}, fail, modify(tile));
      for (int n = 0; n < 4 * flow.ranks(); ++n) {
        flow.insert(
            {.name = "go on", .runs = static_cast<Runs>(n % 3), .rank = n % flow.ranks()},
            [&](Site&, std::span<int>) { ++followers; }, modify(tile));
      }
      const std::vector<std::string> parts{"task 'factor' of 'A(1,1)'", "a tiny pivot: ε"};
      EXPECT_TRUE(refuses<TaskFailed>([&] { flow.wait(); }, parts));
      EXPECT_TRUE(refuses<TaskFailed>([&] { flow.get(tile); }, parts));
    });
    EXPECT_EQ(followers, 0);
  }
}

TEST(FlowErrors, TheEndOfAFlowPassesOnAFailure) {
  const auto function = [](Flow& flow) {
    flow.insert({.name = "odd", .rank = 0}, [](Site&) { throw 1; });
  };
  EXPECT_TRUE(refuses<std::runtime_error>([&] { run_flow({}, function); },
                                          {"task 'flow'", "'odd'", "unknown type"}));
}

TEST(FlowErrors, AWrongCallNamesTheThingAndARemedy) {
  const auto check = [](const std::function<void(Flow&)>& function,
                        const std::vector<std::string>& parts) {
    EXPECT_TRUE(refuses<std::runtime_error>([&] { run_flow({}, function); }, parts));
  };
  check([](Flow& flow) { flow.create<int>("x", flow.ranks()); }, {"'x'", "owner", "from 0 to"});
  check([](Flow& flow) { flow.create<int[]>("x", -1, 0); }, {"'x'", "Check its size"});
  check([](Flow& flow) { flow.set_window(0); }, {"window", "1 or more"});
  check([](Flow& flow) { flow.insert({"lost"}, [](Site&) {}); }, {"'lost'", "Give it a rank"});
  check([](Flow& flow) { flow.insert({.name = "far", .rank = -1}, [](Site&) {}); }, {"rank -1"});
  check([](Flow& flow) { flow.insert({"set"}, set_to_one, write(Handle<int>())); },
        {"'set'", "empty handle"});
  check(
      [](Flow& flow) {
        flow.insert({"set", 0, Runs::anywhere}, set_to_one, write(flow.create<int>("x", 0)));
      },
      {"'set'", "'x' is an object"});
  check([](Flow& flow) { flow.insert({.name = "nest", .rank = 0}, [&](Site&) { flow.wait(); }); },
        {"'nest'", "from within a task", "Flow::local"});
  check(
      [](Flow& flow) {
        Group group;
        group.spawn([&] { flow.set_window(9); });
        group.wait();
      },
      {"or a group"});
  check([](Flow& flow) { EXPECT_THROW(flow.set_window(0), std::invalid_argument); }, {"window"});
  if (world().size() == 1) return;
  check([](Flow& flow) { flow.create<int>("mine", flow.rank()); }, {"same calls"});
}

}  // namespace
}  // namespace selvage::test
