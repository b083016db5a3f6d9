#include <selvage/flow.hpp>
#include <selvage/selvage.hpp>

#include "tests/support/trial.hpp"

namespace selvage::test::flows {
namespace {

struct AddStep {
  KOKKOS_FUNCTION void operator()(Point p, double& sum) const {
    sum = static_cast<double>(p.step());
  }
};
struct Set {
  KOKKOS_FUNCTION void operator()(Point p, double value, Out<double> u) const { u[p] = value; }
};

/// Each rank adds `term` in turn.
double sum_round_the_ranks(Flow& flow, double term) {
  const auto sum = flow.create<double[]>("sum", 1, 0);
  const Runs runs = Backend::has_gpus() ? Runs::on_cores : Runs::anywhere;
  for (int rank = 0; rank < flow.ranks(); ++rank) {
    flow.insert(
        {.name = "add", .runs = runs, .rank = rank},
        [term](Site&, std::span<double> it) { it[0] += term; }, modify(sum));
  }
  return flow.get(sum).front();
}

TEST(FlowTasks, TakeAndGiveReductionsAmongKernels) {
  const Sum<> steps{"steps"};
  const Max<> total{"total"};
  const Sum<Vec3> shares{"shares"};
  const CellField<double> u{"u"};
  const auto go_on = [](Flow& flow, double before, double now, double& after) {
    after = before + sum_round_the_ranks(flow, now) / flow.ranks();
  };
  const auto share = [](Flow& flow, Vec3& mine, bool& all) {
    mine = {1, static_cast<double>(flow.step()), sum_round_the_ranks(flow, 1) / flow.ranks()};
    all = flow.rank() > 0;
  };
  const Model model(
      level_of({4, 3, 2}, {2, 1, 2}),
      [&](Tasks& tasks) {
        tasks.flow("start", [](Flow&, double& first) { first = 5; }, computes(total));
      },
      [&](Tasks& tasks) {
        tasks.kernel("set", Set{}, reads(total), computes(u));
        tasks.flow("go on", go_on, reads(old(total)), reads(steps), computes(total));
        tasks.flow("share", share, computes(shares), computes(All("all")));
        tasks.kernel("count", AddStep{}, computes(steps));
      },
      {"u", "shares", "all"});
  const double ranks = world().size();
  for (unsigned seed = 0; seed < 4; ++seed) {
    Trial trial(model, seed);
    trial.advance(4);
    trial.expect_field("u", [](Int3, int) { return 5 + 24 * (1 + 2 + 3 + 4); });
    EXPECT_EQ(trial.result("shares"), (std::vector{ranks, 4 * ranks, ranks}));
    EXPECT_EQ(trial.result("all"), std::vector{0.0});
  }
}

TEST(FlowTasks, RunInLoopsAndForTheirSideEffects) {
  const Max<> passes{"passes"};
  int calls = 0;
  const Model model(
      level_of({2, 2, 2}, {1, 1, 1}), [](Tasks&) {},
      [&](Tasks& tasks) {
        tasks.repeat("loop", until([](double left) { return left < 0.5; }, passes), [&] {
          const auto count_down = [](Flow&, double before, double& after) {
            after = before == 0 ? 3 : before - 1;
          };
          tasks.flow("count down", count_down, reads(previous(passes)), computes(passes));
        });
        tasks.flow("note", [&](Flow&, double&) { ++calls; }, computes(Sum<>("unused")));
      },
      {});
  Trial trial(model, 3);
  trial.advance(2);
  trial.runtime().wait(2);
  EXPECT_EQ(trial.runtime().passes().at("loop"), 8);
  EXPECT_EQ(calls, 2);
}

struct Number {
  double offset;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = offset + p[2]; }
};

TEST(GeneralTasks, MayUseGroupsAndLocalFlows) {
  const auto number = [](Patch& patch, Out<double> u) {
    double offset = 0;
    Flow::local([&](Flow& flow) { offset = sum_round_the_ranks(flow, patch.time()); });
    Group layers;
    for (int z = patch.cells().lo[2]; z < patch.cells().hi[2]; ++z) {
      layers.spawn(
          [&, z] { patch.for_each(patch.cells().sliced(2, z, z + 1), Number{offset}, u); });
    }
    layers.wait();
  };
  const Model model(
      level_of({4, 4, 8}, {2, 2, 2}), [](Tasks&) {},
      [&](Tasks& tasks) { tasks.general("number", number, computes(CellField<double>("u"))); },
      {"u"});
  for (unsigned seed = 0; seed < 6; ++seed) {
    Trial trial(model, seed);
    trial.advance(3);
    trial.expect_field("u", [](Int3 cell, int) { return 2 + cell[2]; });
  }
}

TEST(GeneralTasks, YieldForEachOtherOnOneThreadAndAreNotTimedMeanwhile) {
  std::int64_t arrived = 0;
  std::int64_t own_patches = 0;
  const auto meet = [&](Patch& /*patch*/) {
    ++arrived;
    yield_until([&] { return arrived == own_patches; });
  };
  const Model model(
      level_of({8, 8, 8}, {4, 4, 4}), [](Tasks&) {},
      [&](Tasks& tasks) { tasks.host_general("meet", meet); }, {});
  Rig rig = plain_rig(model.level(), {Home{host}}, {});
  rig.runtime.tracing = true;
  for (const Block& block : rig.blocks) {
    if (block.owner == world().rank()) own_patches += block.patches.volume();
  }
  Trial trial(model, rig);
  trial.advance();
  trial.runtime().wait(1);
  EXPECT_EQ(arrived, own_patches);

  Timeline& timeline = trial.runtime().timeline();
  timeline.settle_all();
  std::vector<Span> spans = timeline.trace();
  EXPECT_EQ(std::ssize(spans), 2 * own_patches - 1) << "all but the last are cut in two";
  const auto overlap = [](const Span& one, const Span& next) { return next.begin < one.end; };
  EXPECT_EQ(std::adjacent_find(spans.begin(), spans.end(), overlap), spans.end());
}

}  // namespace
}  // namespace selvage::test::flows
