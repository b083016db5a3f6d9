// Tasks that repeat within a step, against the same arithmetic done serially.
#include <selvage/selvage.hpp>

#include <numeric>

#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

using Whole = std::int64_t;
constexpr Int3 ring_cells{7, 5, 6};
constexpr Whole modulus = 1009;

constexpr Whole seed_at(Int3 p) { return p[0] + 11 * p[1] + 101 * p[2]; }

template <class Field>
constexpr Whole stirred(const Field& u, Int3 p, Whole salt) {
  return (u[p - unit(0)] + 2 * u[p + unit(1)] + 3 * u[p + unit(2) - unit(1)] + salt) % modulus;
}

struct SeedRing {
  KOKKOS_FUNCTION void operator()(Point p, Out<Whole> u) const { u[p] = seed_at(p); }
};

struct Stir {
  KOKKOS_FUNCTION void operator()(Point p, In<Whole> u, In<Whole> salt, double last_sum,
                                  Out<Whole> next, double& sum) const {
    next[p] = stirred(u, p, salt[p + unit(0)] + static_cast<Whole>(last_sum));
    sum = static_cast<double>(next[p]);
  }
};

struct TakeOver {
  KOKKOS_FUNCTION void operator()(Point p, In<Whole> next, double sum, double last_sum,
                                  InOut<Whole> u) const {
    u[p] = next[p - unit(2)] + static_cast<Whole>(sum + 2 * last_sum) % 7;
  }
};

struct Shift {
  KOKKOS_FUNCTION void operator()(Point p, In<Whole> from, Out<Whole> to) const {
    to[p] = from[p + unit(1)];
  }
};

struct CountPass {
  KOKKOS_FUNCTION void operator()(Point /*p*/, double before, double& count) const {
    count = before + 1;
  }
};

/// A periodic field, held in one piece.
struct Ring {
  std::array<Whole, Box{{}, ring_cells}.volume()> values{};

  Whole operator[](Int3 p) const {
    for (int axis = 0; axis < 3; ++axis) p[axis] = (p[axis] + ring_cells[axis]) % ring_cells[axis];
    return values[p[0] + ring_cells[0] * (p[1] + ring_cells[1] * p[2])];
  }
  static Ring of(const std::function<Whole(Int3)>& value) {
    Ring ring;
    auto* next = ring.values.begin();
    for_each_index({{}, ring_cells}, [&](Int3 p) { *next++ = value(p); });
    return ring;
  }
  Ring shifted() const {
    return of([this](Int3 p) { return (*this)[p + unit(1)]; });
  }
};

bool ends_stirring(double sum) { return static_cast<Whole>(sum) % 3 == 0; }

/// Returns the passes.
int stir_serially(Ring& u) {
  const Ring salt = u.shifted();
  int passes = 0;
  for (Whole sum = 0; passes == 0 || !ends_stirring(static_cast<double>(sum)); ++passes) {
    const Whole last = sum;
    const Ring next = Ring::of([&](Int3 p) { return stirred(u, p, salt[p + unit(0)] + last); });
    sum = std::accumulate(next.values.begin(), next.values.end(), Whole{0});
    u = Ring::of([&](Int3 p) { return next[p - unit(2)] + (sum + 2 * last) % 7; });
  }
  return passes;
}

const CellField<Whole> stirred_field{"u"};

void declare_stirring(Tasks& tasks) {
  const CellField<Whole> salt{"salt"};
  const CellField<Whole> next{"next"};
  const CellField<Whole> spare{"spare"};
  const Sum<> sum{"sum"};
  tasks.kernel("salt", Shift{}, reads(stirred_field, halo::faces(1)), computes(salt));
  tasks.repeat("stir", until(ends_stirring, sum), [&] {
    tasks.kernel("stir", Stir{}, reads(stirred_field, halo::all(1)), reads(salt, halo::faces(1)),
                 reads(previous(sum)), computes(next), computes(sum));
    tasks.host_kernel("take over", TakeOver{}, reads(next, halo::faces(1)), reads(sum),
                      reads(previous(sum)), modifies(stirred_field));
    // It comes after the last use of the salt, whose memory it must not take.
    tasks.kernel("spare", Shift{}, reads(stirred_field, halo::faces(1)), computes(spare));
    tasks.general("look", [](Patch&, In<Whole>) {}, reads(spare));
  });
}

Model ring_model(const Declare& advance, const std::vector<std::string>& saved) {
  return {level_of(ring_cells, {3, 2, 3}, {1, 1, 1}),
          [](Tasks& tasks) { tasks.kernel("seed", SeedRing{}, computes(stirred_field)); }, advance,
          saved};
}

void expect_ring(Trial& trial, const std::string& name, const Ring& ring) {
  trial.expect_field(name, [&](Int3 p, int) { return static_cast<double>(ring[p]); });
}

TEST(Loops, EqualASerialEvaluationOnAnyLayoutAndAfterMoves) {
  const Model model = ring_model(
      [](Tasks& tasks) {
        declare_stirring(tasks);
        tasks.kernel("after", Shift{}, reads(stirred_field, halo::faces(1)),
                     computes(CellField<Whole>("after")));
      },
      {"after"});
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Trial trial(model, movable_rig(model.level(), seed));
    Ring u = Ring::of(seed_at);
    int passes = 0;
    for (unsigned round = 0; round < 2; ++round) {
      trial.advance(2);
      passes += stir_serially(u);
      passes += stir_serially(u);
      expect_ring(trial, "u", u);
      expect_ring(trial, "after", u.shifted());
      trial.move(100 * round + seed);
    }
    EXPECT_GT(passes, 4);
    EXPECT_EQ(trial.runtime().passes().at("stir"), passes);
  }
}

TEST(Loops, NestAndRunInStepZero) {
  const Declare thrice = [](Tasks& tasks) {
    const Max<> count{"count"};
    tasks.repeat("thrice", until([](double passes) { return passes == 3; }, count), [&] {
      declare_stirring(tasks);
      tasks.kernel("count", CountPass{}, reads(previous(count)), computes(count));
    });
  };
  const Model model(level_of(ring_cells, {3, 2, 3}, {1, 1, 1}),
                    [&](Tasks& tasks) {
                      tasks.kernel("seed", SeedRing{}, computes(stirred_field));
                      thrice(tasks);
                    },
                    thrice, {"count"});
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    Trial trial(model, seed);
    Ring u = Ring::of(seed_at);
    for (int step = 0; step < 2; ++step) {
      if (step > 0) trial.advance();
      for (int pass = 0; pass < 3; ++pass) stir_serially(u);
      expect_ring(trial, "u", u);
      EXPECT_EQ(trial.result("count"), std::vector{3.0});
    }
  }
}

struct AddCorner {
  KOKKOS_FUNCTION void operator()(Point p, In<Whole> u, Out<Whole> next) const {
    next[p] = u[p] + u[{6, 4, 5}];
  }
};

struct Overwrite {
  KOKKOS_FUNCTION void operator()(Point p, In<Whole> next, InOut<Whole> u, double& most) const {
    u[p] = next[p];
    most = static_cast<double>(next[p]);
  }
};

TEST(Loops, GatherAWholeLevelInEachPass) {
  const CellField<Whole> next{"next"};
  const Max<> most{"most"};
  const Model model = ring_model(
      [&](Tasks& tasks) {
        tasks.kernel("before", AddCorner{}, reads(whole(stirred_field)),
                     computes(CellField<Whole>("before")));
        tasks.repeat("double", until([](double value) { return value > 4000; }, most), [&] {
          tasks.kernel("add", AddCorner{}, reads(whole(stirred_field)), computes(next));
          tasks.kernel("keep", Overwrite{}, reads(next), modifies(stirred_field), computes(most));
        });
      },
      {"before"});
  for (unsigned seed = 0; seed < 4; ++seed) {
    Trial trial(model, seed);
    trial.advance();
    expect_ring(trial, "u", Ring::of([](Int3 p) { return seed_at(p) + 7 * seed_at({6, 4, 5}); }));
  }
}

TEST(Loops, AreReplayedOnADevice) {
  if (world().size() > 1) GTEST_SKIP() << "messages come between the launches";
  const Max<> count{"count"};
  const Model model = ring_model(
      [&](Tasks& tasks) {
        tasks.repeat("shift", until([](double passes) { return passes == 50; }, count), [&] {
          CellField<Whole> last = stirred_field;
          for (const char* name : {"first", "second", "third", "fourth"}) {
            const CellField<Whole> next{name};
            tasks.kernel(name, Shift{}, reads(last, halo::faces(1)), computes(next));
            last = next;
          }
          tasks.kernel("keep", Overwrite{}, reads(last), modifies(stirred_field),
                       computes(Max<>("most")));
          tasks.kernel("count", CountPass{}, reads(previous(count)), computes(count));
        });
      },
      {});
  Trial trial(model, plain_rig(model.level(), {{0}}, devices_of_the_build(1)));
  trial.advance(5);  // The first four are timed, and so launched one by one.
  EXPECT_GE(trial.runtime().tally().replays, devices_replay ? 50 : 0);
  EXPECT_EQ(trial.plans().advance.count(Node::Kind::publish), 0);  // The device has the count.
  expect_ring(trial, "u", Ring::of(seed_at));                      // It has gone round and round.
}

struct Dwindle {
  double factor;
  KOKKOS_FUNCTION void operator()(Point /*p*/, double before, double& value) const {
    value = before == 0 ? 8 : before * factor;
  }
};

TEST(Loops, MayGoOnAfterTheirLastPass) {
  const Max<> value{"value"};
  const Model model = ring_model(
      [&](Tasks& tasks) {
        tasks.repeat("halve", until([](double left) { return left <= 1; }, value).at_most(3), [&] {
          tasks.kernel("halve", Dwindle{0.5}, reads(previous(value)), computes(value));
        });
      },
      {"value"});
  Trial trial(model, 1);
  trial.advance(2);
  EXPECT_EQ(trial.result("value"), std::vector{2.0});
}

TEST(Loops, ThatDoNotConvergeGiveTheirHistoryOnAllRanks) {
  const auto run = [](double factor) {
    const Max<> value{"value"};
    const Model model = ring_model(
        [&](Tasks& tasks) {
          tasks.repeat(
              "halve", until([](double left) { return left <= 1; }, value).or_fail_after(4), [&] {
                tasks.kernel("halve", Dwindle{factor}, reads(previous(value)), computes(value));
              });
        },
        {});
    Trial(model, 1).advance(2);
  };
  EXPECT_NO_THROW(run(0.5));
  EXPECT_TRUE(refuses<StepFailed>([&] { run(0.75); },
                                  {"step 1", "loop 'halve'", "4 passes", "8, 6, 4.5, 3.38."}));
  EXPECT_TRUE(refuses<StepFailed>([&] { run(NAN); }, {"broken down after 2 passes", "nan"}));
}

}  // namespace
}  // namespace selvage::test
