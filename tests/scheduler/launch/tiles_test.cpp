// Kernels in tiles, in fused steps and under watch.
#include <selvage/selvage.hpp>

#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

const CellField<double> level_set{"u", walls::dirichlet(3)
                                           .with(Face::y_plus, walls::neumann(1))
                                           .with(Face::z_minus, walls::constant(2))};
const CellField<double> source{"source"};

struct Pattern {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const {
    u[p] = (p[0] * 7 + p[1] * p[2] + p[2] * 3) % 11;
  }
};
struct Smooth {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, In<double> added, Out<double> next) const {
    next[p] = u[p] + 0.1 * laplacian(u, p) + 0.01 * u[p - unit(0)] +
              added[p] * (p.time() + p.dt() * static_cast<double>(p.step()));
  }
};

Model smoothing(Level level, const Where& where = {}) {
  return {std::move(level),
          [](Tasks& tasks) {
            tasks.kernel("start", Pattern{}, computes(level_set));
            tasks.kernel("source", Pattern{}, computes(source));
          },
          [&](Tasks& tasks) {
            tasks.kernel("smooth", Smooth{}, where, reads(old(level_set), halo::faces(1)),
                         reads(source), computes(level_set));
          },
          {}};
}

/// Compares two runs with the same blocks, after stretches that are not whole rounds.
void expect_equal_runs(Trial& first, Trial& second, const Box& cells) {
  std::vector<double> values(cells.volume());
  const auto value_at = [&](Int3 p) -> double& {
    return values[p[0] + cells.hi[0] * (p[1] + std::size_t{1} * cells.hi[1] * p[2])];
  };
  for (const auto& [steps, dt] : {std::pair(19, 0.5), {9, 0.25}}) {
    first.advance(steps, dt);
    second.advance(steps, dt);
    first.visit_field("u", [&](Int3 p, int, double value) { value_at(p) = value; });
    second.expect_field("u", [&](Int3 p, int) { return value_at(p); });
  }
}

TEST(Reuse, FusedStepsOnTheCoresChangeNoBit) {
  for (const Int3 periodic : {Int3{}, Int3{1, 1, 1}}) {
    const int layers = (world().size() + 4) / 5;  // Each rank must outgrow its cache.
    const Model model = smoothing(level_of({6, 90, 80 * layers}, {1, 3, 5 * layers}, periodic));
    const Rig plain = plain_rig(model.level(), {{host}}, {});
    Rig fusing = plain;
    fusing.target.reuse_bytes = 80'000;
    fusing.target.piece_cells = 400;
    fusing.runtime.shuffle_seed = 1 + world().rank();
    Trial first(model, plain);
    Trial second(model, fusing);
    EXPECT_EQ(second.plans().fused.has_value(), !Backend::has_team());
    expect_equal_runs(first, second, model.level().grid().cells);
  }
}

TEST(Scratchpad, OneTaskMayAskForIt) {
  const Model direct = smoothing(level_of({23, 17, 19}, {1, 2, 3}));
  const Model tiled = smoothing(direct.level(), in_scratchpad(1000));
  for (const Home home : {Home{host}, Home{0}}) {
    const Rig rig = plain_rig(direct.level(), {home}, devices_of_the_build(1));
    Trial first(direct, rig);
    Trial second(tiled, rig);
    expect_equal_runs(first, second, direct.level().grid().cells);
    EXPECT_EQ(first.runtime().traffic().tiles, 0);
    EXPECT_GT(world().sum(static_cast<double>(second.runtime().traffic().tiles)),
              23 * 17 * 19 / 30);
  }
}

/// It strays at one point only.
struct Stray {
  Int3 read;
  Int3 written;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> next) const {
    const int strays = p == Int3{2, 3, 1} ? 1 : 0;
    const double value = u[p + read * strays];
    if (strays == 0 || written[0] >= 0) next[p + written * strays] = value;
  }
};

testing::AssertionResult is_caught(const Stray& stray, bool general,
                                   const std::vector<std::string>& words) {
  const auto advance = [&](Tasks& tasks) {
    const auto input = reads(old(level_set), halo::faces(1));
    const auto by_patch = [stray](Patch& patch, In<double> u, Out<double> next) {
      patch.for_each(stray, u, next);
    };
    if (general) {
      tasks.general("stray", by_patch, input, computes(level_set));
    } else {
      tasks.kernel("stray", stray, input, computes(level_set));
    }
  };
  const Model model(level_of({8, 8, 8}, {2, 2, 2}),
                    [](Tasks& tasks) { tasks.kernel("start", Pattern{}, computes(level_set)); },
                    advance, {});
  Rig rig = plain_rig(model.level(), {{host}}, {});
  rig.runtime.kernels.check_access = true;
  return refuses<std::runtime_error>([&] { Trial(model, rig).advance(2); }, words);
}

TEST(CheckedAccess, NamesTheTaskTheVariableAndTheIndex) {
  if (world().size() > 1) GTEST_SKIP() << "a fault on one rank would leave the others waiting";
  EXPECT_TRUE(is_caught({{2, 0, 0}, {}}, false,
                        {"task 'stray'", "at [2, 3, 1]", "'u' at [4, 3, 1]", "halo"}));
  EXPECT_TRUE(
      is_caught({{1, 0, -1}, {}}, false, {"reads 'u' at [3, 3, 0]", "beyond its declared halo"}));
  EXPECT_TRUE(is_caught({{}, {0, 1, 0}}, false, {"writes 'u' at [2, 4, 1]", "not its own point"}));
  EXPECT_TRUE(is_caught({{0, 2, 0}, {}}, true, {"on [0, 0, 0] to [3, 3, 3]", "'u' at [2, 5, 1]"}));
  for (const bool general : {false, true}) {
    EXPECT_TRUE(is_caught({{}, {-1, 0, 0}}, general, {"'u' at [2, 3, 1]", "never written"}));
  }
}

struct StrayComponent {
  int read;
  int written;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<Vec3> next) const {
    next[p] = Vec3{};
    next[p][written] = u.component(p, read);
  }
};

TEST(CheckedAccess, NamesAComponentThatIsOutOfRange) {
  if (world().size() > 1) GTEST_SKIP() << "a fault on one rank would leave the others waiting";
  const auto run = [](StrayComponent stray) {
    const auto declare = [&](Tasks& tasks) {
      tasks.kernel("start", Pattern{}, computes(source));
      tasks.kernel("stray", stray, reads(source), computes(CellField<Vec3>("flow")));
    };
    const Model model(level_of({2, 2, 2}, {1, 1, 1}), declare, [](Tasks& /*tasks*/) {}, {"flow"});
    Rig rig = plain_rig(model.level(), {{host}}, {});
    rig.runtime.kernels.check_access = true;
    const Trial trial(model, rig);
  };
  EXPECT_NO_THROW(run({0, 2}));
  EXPECT_TRUE(refuses<std::runtime_error>([&] { run({1, 0}); }, {"reads component 1 of 'source'"}));
  EXPECT_TRUE(
      refuses<std::runtime_error>([&] { run({0, 3}); }, {"writes component 3 of 'flow'", "has 3"}));
  EXPECT_TRUE(refuses<std::runtime_error>([&] { run({0, -1}); }, {"component -1"}));
}

}  // namespace
}  // namespace selvage::test
