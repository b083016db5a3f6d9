// Heavy kernels, reductions that are collected step after step, and ghosts that stay filled.
#include <selvage/math.hpp>
#include <selvage/selvage.hpp>

#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

constexpr double stamp_of(Int3 p, double step) {
  return p[0] + 100 * p[1] + 1e4 * p[2] - 1e6 * step;
}

struct HeavyStamp {
  static constexpr HeavyKernel on_gpu{.registers = 64, .writes_past_cache = true};
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const {
    u[p] = stamp_of(p, static_cast<double>(p.step()));
  }
};

struct StampAfter {
  KOKKOS_FUNCTION void operator()(Point p, In<Vec<double, 2>> /*seen*/, Out<double> u) const {
    HeavyStamp{}(p, u);
  }
};

struct HeavyLook {
  static constexpr HeavyKernel on_gpu{.writes_past_cache = true, .planes_ahead = 2};
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<Vec<double, 2>> seen,
                                  Vec<double, 2>& least, Vec<double, 2>& total) const {
    seen[p] = {u[p - Int3{1, 1, 1}], u[p + unit(2)]};
    least = {u[p], -u[p]};
    total = {1, p.dt()};
  }
};

/// The wall beyond z+ holds 7, and the others mirror. Each temporary field has a lifetime of its
/// own, so several share their memory.
Model stamping(Int3 cells, Int3 patches, int fields) {
  const Declare declare = [fields](Tasks& tasks) {
    const CellField<Vec<double, 2>> seen{"seen"};
    for (int n = fields - 1; n >= 0; --n) {
      const CellField<double> u{n == 0 ? "u" : "v",
                                walls::symmetry().with(Face::z_plus, walls::constant(7 + n))};
      const Min<Vec<double, 2>> least{"least"};
      const Sum<Vec<double, 2>> total{"total"};
      if (n == fields - 1) {
        tasks.kernel("stamp", HeavyStamp{}, computes(u));
        tasks.kernel("look", HeavyLook{}, reads(u, halo::all(1)), computes(seen), computes(least),
                     computes(total));
      } else {
        tasks.kernel("stamp again", StampAfter{}, reads(seen), computes(u));
        tasks.kernel("look again", HeavyLook{}, reads(u, halo::all(1)), modifies(seen),
                     computes(least), computes(total));
      }
    }
  };
  return {level_of(cells, patches), declare, declare, {"seen", "least", "total"}};
}

void expect_stamps(Trial& trial, Int3 cells, int fields) {
  const auto points = static_cast<double>(fields * Box{{}, cells}.volume());
  for (int step = 1; step <= 8; ++step) {
    trial.advance(1, step);
    EXPECT_EQ(trial.result("least"),
              (std::vector{stamp_of({}, step), -stamp_of(cells - Int3{1, 1, 1}, step)}));
    EXPECT_EQ(trial.result("total"), (std::vector{points, points * step}));
    trial.expect_field("seen", [&](Int3 p, int component) {
      if (component == 0) return stamp_of(largest(p - Int3{1, 1, 1}, {}), step);
      return p[2] + 1 == cells[2] ? 7 : stamp_of(p + unit(2), step);
    });
  }
}

TEST(HeavyKernels, ReachEachPointOnceInEveryStep) {
  for (const Int3 cells : {Int3{257, 2, 3}, Int3{70, 9, 6}, Int3{16, 20, 5}, Int3{3, 1, 1}}) {
    const Model model = stamping(cells, {3, 1, 1}, 1);
    Trial trial(model, plain_rig(model.level(), {{0}}, devices_of_the_build(1)));
    expect_stamps(trial, cells, 1);
  }
}

TEST(HeavyKernels, RunOnAnyLayoutWithConstantWallsInOwnOrSharedMemory) {
  const Int3 cells{13, 10, 7};
  for (unsigned seed = 0; seed < 6; ++seed) {
    const int fields = 1 + static_cast<int>(seed % 2);
    const Model model = stamping(cells, {3, 2, 2}, fields);
    Trial trial(model, seed);
    expect_stamps(trial, cells, fields);
  }
}

/// Of any size in range, and in every other row with a significand that ends in ones.
constexpr double awkward_number(Int3 p) {
  const std::uint64_t scrambled = (p[0] + 64 * (p[1] + 64 * p[2]) + 1ULL) * 0x9e3779b97f4a7c15;
  const std::uint64_t ones = p[1] % 2 == 0 ? 0 : ~std::uint64_t{0} >> p[0];
  return std::bit_cast<double>((scrambled | ones) >> 12 | (64 + scrambled % 1920) << 52);
}

struct Invert {
  KOKKOS_FUNCTION void operator()(Point p, Out<Vec3> results) const {
    const double x = awkward_number(p);
    results[p] = {math::reciprocal(x), math::reciprocal(-x), math::square_root(x)};
  }
};

TEST(HeavyKernels, GetCorrectlyRoundedReciprocalsAndRoots) {
  const Declare declare = [](Tasks& tasks) {
    tasks.kernel("invert", Invert{}, computes(CellField<Vec3>{"results"}));
  };
  const Model model{level_of({64, 32, 8}, {1, 1, 1}), declare, declare, {"results"}};
  Trial trial(model, plain_rig(model.level(), {{0}}, devices_of_the_build(1)));
  trial.advance(1, 1);
  trial.expect_field("results", [](Int3 p, int component) {
    const double x = awkward_number(p);
    return Vec3{1 / x, -1 / x, std::sqrt(x)}[component];
  });
}

}  // namespace
}  // namespace selvage::test
