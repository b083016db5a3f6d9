// Loops within the substeps of random levels, against the same passes written out.
#include <selvage/selvage.hpp>

#include "tests/support/random_levels.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test::subcycled {
namespace {

const CellField<double> u{"u", walls::symmetry()};
const CellField<double> smooth{"smooth"};
const Max<> turn{"turn"};

struct Begin {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> values) const {
    values[p] = (7 * p[0] + 3 * p[1] * p[1] + 5 * p[2]) % 11;
  }
};

struct Carry {
  KOKKOS_FUNCTION void operator()(Point p, In<double> before, Out<double> after) const {
    after[p] = before[p] + p.dt() * (before[p - unit(0)] + p.time());
  }
};

struct Smooth {
  KOKKOS_FUNCTION void operator()(Point p, In<double> values, Out<double> mean) const {
    mean[p] = (values[p - unit(0)] + values[p + unit(1)] + values[p - unit(2)]) / 3;
  }
};

/// Each pass takes less than the one before.
struct Relax {
  KOKKOS_FUNCTION void operator()(Point p, In<double> mean, InOut<double> values, double earlier,
                                  double& now) const {
    now = earlier + 1;
    values[p] += (mean[p] - values[p]) / (now + 1);
  }
};

struct RelaxInTurn {
  double earlier;
  KOKKOS_FUNCTION void operator()(Point p, In<double> mean, InOut<double> values) const {
    double now = 0;
    Relax{}(p, mean, values, earlier, now);
  }
};

constexpr int passes = 3;

Declared relaxing(bool in_a_loop) {
  const auto advance = [in_a_loop](Tasks& tasks) {
    tasks.kernel("carry", Carry{}, reads(old(u), halo::faces(1)), computes(u));
    for (int pass = 0; !in_a_loop && pass < passes; ++pass) {
      const CellField<double> its{"smooth " + std::to_string(pass)};
      tasks.kernel("smooth", Smooth{}, reads(u, halo::faces(1)), computes(its));
      tasks.kernel("relax", RelaxInTurn{1.0 * pass}, reads(its), modifies(u));
    }
    if (!in_a_loop) return;
    const auto is_done = [](double number) { return number == passes || number < 0; };
    tasks.repeat("relaxation", until(is_done, turn), [&] {
      tasks.kernel("smooth", Smooth{}, reads(u, halo::faces(1)), computes(smooth));
      tasks.kernel("relax", Relax{}, reads(smooth), modifies(u), reads(previous(turn)),
                   computes(turn));
    });
  };
  return {[](Tasks& tasks) { tasks.kernel("begin", Begin{}, computes(u)); }, advance,
          [](Refinement& refinement) { refinement.average(u); }};
}

std::vector<double> values_after_a_regrid(bool in_a_loop, unsigned seed) {
  Dice dice(seed);
  const Level base = level_of({6, 6, 4}, {2, 2, 1}, {static_cast<int>(seed % 2), 0, 1});
  RefinementRules rules = random_rules(base.grid(), dice);
  rules.lock_step = false;
  Declared component = relaxing(in_a_loop);
  const Model model(base, rules, component, on_three_levels({"u"}));
  const Rig rig = refined(movable_rig(base, seed), random_cover(model.program(), dice), seed);
  Trial trial(model, rig);
  trial.advance(2, 0.25);
  int expected = 0;
  for (int level = 0; level < 3; ++level) {
    const bool exists = level == 0 || !rig.cover[level].empty();
    expected += 2 * model.program().levels->substeps(level) * (exists ? passes : 1);
  }
  if (in_a_loop) {
    EXPECT_EQ(trial.runtime().passes().at("relaxation"), expected);
    EXPECT_EQ(trial.result("turn"), std::vector<double>{passes});
  }
  Cover cover = random_cover(model.program(), dice);
  if (seed % 2 == 0) cover[2].clear();
  trial.regrid(refined(rig, cover, seed));
  trial.advance(1, 0.25);
  if (in_a_loop) {  // whether or not the finest level is there
    EXPECT_EQ(trial.result("turn"), std::vector<double>{passes});
  }
  std::vector<double> values;
  for (const std::string& name : on_three_levels({"u"}))
    trial.visit_field(name, [&](Int3, int, double value) { values.push_back(value); });
  return values;
}

TEST(SubcycledLoops, EqualTheirPassesWrittenOut) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    EXPECT_EQ(values_after_a_regrid(true, seed), values_after_a_regrid(false, seed));
  }
}

}  // namespace
}  // namespace selvage::test::subcycled
