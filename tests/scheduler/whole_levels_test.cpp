// Whole-level reads, tasks that skip steps, and the sums of a work counter.
#include <selvage/selvage.hpp>

#include "scheduler/kernels/patch_sums.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

constexpr Int3 last_point{7, 5, 6};  // of the extra cells, which start at -1

constexpr int number_of_point(Int3 p) { return p[0] + 10 * p[1] + 100 * p[2]; }
constexpr Int3 across_from(Int3 p) {
  return {last_point[0] - 1 - p[0], last_point[1] - 1 - p[1], last_point[2] - 1 - p[2]};
}

struct NumberPoints {
  KOKKOS_FUNCTION void operator()(Point p, Out<Int3> u) const {
    u[p] = Int3{number_of_point(p), static_cast<int>(p.step()), 0};
  }
};

struct NoteStep {
  KOKKOS_FUNCTION void operator()(Point p, InOut<Int3> u) const {
    u[p][2] = static_cast<int>(p.step());
  }
};

struct LookAcross {
  KOKKOS_FUNCTION void operator()(Point p, In<Int3> u, Out<Int3> seen) const {
    seen[p] = u[across_from(p)];
  }
};

struct LookAcrossPatch {
  void operator()(Patch& patch, In<Int3> u, Out<Int3> seen) const {
    patch.for_each(LookAcross{}, u, seen);
  }
};

Level level_with_extra_cells() { return level_of(last_point, {3, 2, 3}, {}, {1, 1, 1}); }

void expect_seen(Trial& trial, const std::string& name, int computed, int stamped) {
  trial.expect_field(name, [&](Int3 p, int n) {
    return Int3{number_of_point(across_from(p)), computed, stamped}[n];
  });
}

TEST(WholeReads, SeeEachVersionFromEveryKindOfTask) {
  const CellField<Int3> u{"u"};
  const Where all = on(region::all());
  const auto result = [](const char* name) { return computes(CellField<Int3>(name)); };
  const Model model(
      level_with_extra_cells(),
      [&](Tasks& tasks) {
        tasks.kernel("number", NumberPoints{}, all, computes(u));
        tasks.kernel("first", LookAcross{}, all, reads(whole(u)), result("first"));
      },
      [&](Tasks& tasks) {
        tasks.kernel("number", NumberPoints{}, all, computes(u));
        tasks.host_kernel("old", LookAcross{}, all, reads(whole(old(u))), result("old"));
        tasks.general("early", LookAcrossPatch{}, all, reads(whole(u)), result("early"));
        tasks.kernel("stamp", NoteStep{}, all, modifies(u));
        tasks.kernel("late", LookAcross{}, all, reads(whole(u)), result("late"));
      },
      {"first", "old", "early", "late"});
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Trial trial(model, seed);
    trial.advance(4);
    expect_seen(trial, "first", 0, 0);
    expect_seen(trial, "old", 3, 3);
    expect_seen(trial, "early", 4, 0);
    expect_seen(trial, "late", 4, 4);
  }
}

int last_run(int period, int step) { return std::max(step / period * period, std::min(step, 1)); }

TEST(WholeReads, StayRightWhenReaderAndWriterSkipStepsAndPatchesMove) {
  const CellField<Int3> u{"u"};
  const CellField<Int3> seen{"seen"};
  const Where all = on(region::all());
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const int reading = 1 + static_cast<int>(seed % 3);
    const int writing = 2 + static_cast<int>(seed % 4);
    const bool reads_first = seed % 5 < 2;
    const Model model(
        level_with_extra_cells(),
        [&](Tasks& tasks) {
          for (const auto& field : {u, seen})
            tasks.kernel("number", NumberPoints{}, all, computes(field));
        },
        [&](Tasks& tasks) {
          if (!reads_first) tasks.kernel("stamp", NoteStep{}, every(writing, all), modifies(u));
          tasks.kernel("look", LookAcross{}, every(reading, all), reads(whole(u)), modifies(seen));
          if (reads_first) tasks.kernel("stamp", NoteStep{}, every(writing, all), modifies(u));
        },
        {"seen"});
    Trial trial(model, movable_rig(model.level(), seed));
    for (int step = 3; step <= 12; step += 3) {
      trial.advance(3);
      expect_seen(trial, "seen", 0,
                  last_run(writing, last_run(reading, step) - (reads_first ? 1 : 0)));
      trial.move(seed + step);
    }
  }
}

struct AddStep {
  KOKKOS_FUNCTION void operator()(Point p, InOut<float> u, double& cells) const {
    u[p] += static_cast<float>(p.step());
    cells = 1;
  }
};
struct Restamp {
  void operator()(Point p, InOut<float> u) const { u[p] += static_cast<float>(p.step()); }
};
struct Restart {
  KOKKOS_FUNCTION void operator()(Point p, Out<float> u) const { u[p] = static_cast<float>(p[2]); }
};
struct Next {
  KOKKOS_FUNCTION void operator()(Point p, In<float> u, Out<float> next) const {
    next[p] = u[p + unit(2)];
  }
};

TEST(Periods, ATaskRunsInStepOneAndInMultiplesAndGhostsFollow) {
  const CellField<float> u{"u"};
  const Model model(
      level_of({4, 5, 6}, {2, 2, 3}, {1, 1, 1}), [](Tasks& /*tasks*/) {},
      [&](Tasks& tasks) {
        tasks.kernel("restart", Restart{}, computes(u));
        tasks.kernel("tick", AddStep{}, every(3), modifies(u), computes(Sum<>("cells")));
        tasks.kernel("next", Next{}, reads(u, halo::faces(1)), computes(CellField<float>("next")));
      },
      {"next", "cells"});
  for (unsigned seed = 0; seed < 6; ++seed) {
    Trial trial(model, seed);
    for (int step = 1; step <= 6; ++step) {
      trial.advance();
      const bool ran = step == 1 || step % 3 == 0;
      trial.expect_field("next", [&](Int3 p, int) { return (p[2] + 1) % 6 + (ran ? step : 0); });
      EXPECT_EQ(trial.result("cells"), std::vector{ran ? 120.0 : 0.0});
    }
  }
}

TEST(Periods, AStagedTaskThatIsNotDueCopiesNothing) {
  const CellField<float> u{"u"};
  const Model model(
      level_of({4, 5, 6}, {2, 2, 3}),
      [&](Tasks& tasks) { tasks.kernel("restart", Restart{}, computes(u)); },
      [&](Tasks& tasks) { tasks.host_kernel("stamp", Restamp{}, every(9), modifies(u)); }, {"u"});
  Trial trial(model, plain_rig(model.level(), {{0}}, devices_of_the_build(1)));
  trial.advance();
  const std::int64_t copied = trial.runtime().tally().copied_bytes;
  EXPECT_GT(world().sum(static_cast<double>(copied)), 0);
  trial.advance(7);
  EXPECT_EQ(trial.runtime().tally().copied_bytes, copied);
  trial.advance();
  trial.expect_field("u", [](Int3 p, int) { return p[2] + 1 + 9; });
}

TEST(WorkCounter, IsSummedByPatchWhereverItLies) {
  const CellField<float> work{"work"};
  const Model model(
      level_of({7, 5, 41}, {3, 2, 4}), [](Tasks& /*tasks*/) {},
      [&](Tasks& tasks) {
        tasks.kernel("count", Restart{}, computes(work));
        tasks.work(work);
      },
      {});
  for (unsigned seed = 0; seed < 8; ++seed) {
    Trial trial(model, seed);
    trial.advance();
    for (const int index : trial.layout().owned_by(world().rank())) {
      const Block& block = trial.layout()[index];
      std::vector<double> expected;
      for_each_index(block.patches, [&](Int3 patch) {
        const Box cells = model.level().boxes()[0].cells_of({patch, patch + Int3::filled(1)});
        expected.push_back(static_cast<double>(cells.volume()) * (cells.lo[2] + cells.hi[2] - 1) /
                           2);
      });
      const detail::Binding& array =
          trial.runtime().storage().array(model.variable("work").slot, index);
      EXPECT_EQ(sum_by_patch(array, trial.layout().patches_in(index).front(), block.home,
                             trial.backend()),
                expected);
    }
  }
}

TEST(Gathers, GoInPartsOfAnySize) {
  // The last rank has no part, unless it is alone.
  const std::int64_t givers = std::max(world().size() - 1, 1);
  std::vector<std::int64_t> starts;
  for (std::int64_t rank = 0; rank <= givers; ++rank) starts.push_back(5 * rank * rank);
  for (const std::int64_t part_bytes : {3, 20, 1000}) {
    std::vector<std::byte> whole(starts.back());
    std::vector<std::byte> buffer(whole.size());
    for (std::int64_t n = 0; n < starts.back(); ++n) {
      whole[n] = static_cast<std::byte>(n + 1);
      if (std::upper_bound(starts.begin(), starts.end(), n) - starts.begin() ==
          world().rank() + 1) {
        buffer[n] = whole[n];
      }
    }
    Request request;
    world().start_gather(buffer.data(), starts, request, part_bytes);
    while (!request.test()) std::this_thread::yield();
    EXPECT_EQ(buffer, whole);
  }
}

}  // namespace
}  // namespace selvage::test
