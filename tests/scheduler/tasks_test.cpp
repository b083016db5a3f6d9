#include <selvage/selvage.hpp>

#include <cmath>

#include "trial.hpp"

namespace selvage::test {
namespace {

const Declare nothing = [](Tasks& /*tasks*/) {};

/// Terms of every size that cancel, among tiny ones that a plain sum would lose.
struct Cancelling {
  KOKKOS_FUNCTION void operator()(Point p, double& sum) const {
    const double huge = ldexp(1.0 + p[1] / 3.0, 72 * p[2] - 1074 + (p[0] / 3 * 37) % 5);
    sum = Vec3{huge, -huge, 0x1p-200}[p[0] % 3];
  }
};

TEST(Reductions, SumsAreExactOnAnyLayout) {
  const Sum<> sum{"sum"};
  const Model model(level_of({300, 10, 30}, {3, 2, 2}),
                    [&](Tasks& tasks) { tasks.kernel("add", Cancelling{}, computes(sum)); },
                    nothing, {"sum"});
  for (unsigned seed = 0; seed < 5; ++seed) {
    EXPECT_EQ(Trial(model, seed).result("sum"), std::vector{30'000 * 0x1p-200});
  }
}

struct Survey {
  KOKKOS_FUNCTION void operator()(Point p, Vec3& sum, Vec3& least, double& most, bool& all,
                                  bool& any, double& spoilt) const {
    sum = least = p.position();
    if (p[0] < 2) most = -1 - p.position(1);
    all = p[2] != 3;
    any = p[2] == 3;
    spoilt = p[0] == 4 ? NAN : 1.0;
  }
};

TEST(Reductions, OfEveryKindWorkWithIdleRanks) {
  const Model model(level_of({5, 3, 4}, {1, 1, 1}),
                    [](Tasks& tasks) {
                      tasks.kernel("survey", Survey{},
                                   computes(Sum<Vec3>("sum", [](double x) { return x / 60; })),
                                   computes(Min<Vec3>("least")), computes(Max<>("most")),
                                   computes(All("all")), computes(Any("any")),
                                   computes(Min<>("spoilt")));
                    },
                    nothing, {"sum", "least", "most", "all", "any", "spoilt"});
  Trial trial(model, 1);
  EXPECT_EQ(trial.result("sum"), (std::vector{2.5, 1.5, 2.0}));
  EXPECT_EQ(trial.result("least"), (std::vector{0.5, 0.5, 0.5}));
  EXPECT_EQ(trial.result("most"), std::vector{-1.5});
  EXPECT_EQ(trial.result("all"), std::vector{0.0});
  EXPECT_EQ(trial.result("any"), std::vector{1.0});
  EXPECT_TRUE(std::isnan(trial.result("spoilt")[0]));
}

struct Clock {
  KOKKOS_FUNCTION void operator()(Point p, double& sum) const { sum = p.time() + 10 * p.dt(); }
};
struct Spread {
  KOKKOS_FUNCTION void operator()(Point p, double result, Out<double> u) const { u[p] = result; }
};

TEST(Reductions, GatherFromSeveralTasksAndFeedTheSameStep) {
  const Sum<> sum{"sum"};
  const NodeField<double> u{"u"};
  const Model model(level_of({4, 4, 4}, {2, 2, 2}), nothing,
                    [&](Tasks& tasks) {
                      tasks.kernel("spread", Spread{}, reads(sum), computes(u));
                      tasks.kernel("cells", Clock{}, computes(sum));
                      tasks.kernel("skin", Clock{}, on(region::boundary(), Centring::node),
                                   computes(sum));
                    },
                    {"u"});
  Trial trial(model, 3);
  trial.advance(4, 0.5);
  trial.expect_field("u", [](Int3, int) { return (64 + 125 - 27) * (1.5 + 5); });
}

struct Stamp {
  double value;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = value; }
};

TEST(GeneralTasks, VisitEachPatchOnceUnderUintahsNumber) {
  const CellField<double> id{"id"};
  const Sum<> cells{"cells"};
  const auto stamp = [](Patch& patch, Out<double> u, Contribution<Sum<>> count) {
    patch.for_each(Stamp{static_cast<double>(patch.id())}, u);
    patch.for_each({{0, 0, 0}, {1, 99, 99}}, Stamp{-1}, u);
    patch.contribute(count, static_cast<double>(patch.cells().volume()));
  };
  const Model model(
      level_of({8, 6, 4}, {4, 3, 2}),
      [&](Tasks& tasks) { tasks.general("stamp", stamp, computes(id), computes(cells)); }, nothing,
      {"id", "cells"});
  for (unsigned seed = 0; seed < 4; ++seed) {
    Trial trial(model, seed);
    trial.expect_field("id", [](Int3 p, int) {
      const int number = p[0] / 2 * 6 + p[1] / 2 * 2 + p[2] / 2;
      return p[0] == 0 ? -1 : number;
    });
    EXPECT_EQ(trial.result("cells"), std::vector{192.0});
  }
}

struct Tabulate {
  KOKKOS_FUNCTION void operator()(Point p, OutLine<double, 1> line) const {
    line[p] = p.position(1) * p.time();
  }
};
struct LookUp {
  KOKKOS_FUNCTION void operator()(Point p, InLine<double, 1> line, Out<double> u) const {
    u[p] = line[p];
  }
};

TEST(Lines, AreRecomputedEachStepOnEveryBlock) {
  const NodeLine<double, 1> line{"line"};
  const NodeField<double> u{"u"};
  const Model model(level_of({3, 9, 2}, {2, 4, 1}, {}, {1, 1, 1}), nothing,
                    [&](Tasks& tasks) {
                      tasks.kernel("tabulate", Tabulate{}, computes(line));
                      tasks.kernel("look up", LookUp{}, on(region::all()), reads(line),
                                   computes(u));
                    },
                    {"u"});
  Trial trial(model, 5);
  trial.advance(4);
  trial.expect_field("u", [](Int3 p, int) { return 3 * p[1]; });
}

}  // namespace
}  // namespace selvage::test
