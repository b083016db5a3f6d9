// A kernel has the same bits in lanes as point by point.
#include <selvage/math.hpp>
#include <selvage/selvage.hpp>

#include <map>
#include <set>

#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

struct SeedMembers {
  KOKKOS_FUNCTION void operator()(Point p, Out<double[]> y, Out<float> heat) const {
    for (int s = 0; s < y.size(); ++s) y(p, s) = 1 / (1.5 + s + p[0] * p[1] + p[2]);
    heat[p] = 1 / static_cast<float>(3 + p[0] + p[1]);
  }
};

template <bool InLanes>
struct CoupleMembers {
  static constexpr bool in_lanes = InLanes;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<double[]> y, InOut<float> heat, Out<double[]> next,
                                  ValueAt<P>& sum, ValueAt<P>& alone) const {
    ValueAt<P> total = 0;
    for (int s = 0; s < y.size(); ++s) total += y(p, s) + 0.01 * laplacian(y, p, s);
    const auto before = heat[p];
    heat[p] *= 0.3;  // in doubles, as C++ does it
    heat[p] -= before / 7;
    const auto rate = each_lane([](Point at, double t) { return at[0] % 3 == 0 ? t : -t / 3; }, p,
                                total * p.dt());
    for (int s = 0; s < y.size(); ++s) {
      next(p, s) = -before * rate + y(p + unit(0), (s + 1) % y.size()) + p.position(0);
      next(p, s) /= 1 + total * total;
    }
    sum = total * heat[p] + math::exp(-total) * math::log(2 + math::sin(total)) +
          math::pow(math::max(total, 0.5), 1.4) * math::min(math::cos(total), 0.25);
    alone = std::is_same_v<P, Point> ? 1 : 0;
  }
};

template <bool InLanes>
struct ShiftMember {
  static constexpr bool in_lanes = InLanes;
  struct Views {
    In<float> heat;
    InOut<double[]> y;
  };

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, int s, const Views& v) const {
    v.y(p, s) += s * laplacian(v.heat, p);
  }
};

struct LaneResults {
  std::map<std::array<int, 4>, double> values;
  double sum;
  double points_alone;
};

template <bool InLanes>
LaneResults couple_members() {
  const CellField<double[]> y("y", 5, walls::neumann(0));
  const CellField<float> heat("heat", walls::neumann(0));
  using V = typename ShiftMember<InLanes>::Views;
  const Model model(
      level_of({19, 6, 3}, {1, 3, 1}),
      [&](Tasks& tasks) { tasks.kernel("seed", SeedMembers{}, computes(y), computes(heat)); },
      [&](Tasks& tasks) {
        tasks.kernel("couple", CoupleMembers<InLanes>{}, reads(old(y), halo::faces(1)),
                     modifies(heat), computes(y), computes(Sum<>("sum")), computes(Sum<>("alone")));
        tasks.kernel("shift", ShiftMember<InLanes>{}, over(y),
                     named<&V::heat>(reads(heat, halo::faces(1))), named<&V::y>(modifies(y)));
      },
      {"y", "sum", "alone"});
  Trial trial(model, plain_rig(model.level(), {Home{host}}, {}));
  trial.advance(3, 0.1);
  LaneResults results{{}, trial.result("sum").at(0), trial.result("alone").at(0)};
  trial.visit_field(
      "y", [&](Int3 p, int s, double value) { results.values[{p[0], p[1], p[2], s}] = value; });
  return results;
}

TEST(Lanes, GiveTheBitsOfSinglePoints) {
  const LaneResults plain = couple_members<false>();
  const LaneResults in_lanes = couple_members<true>();
  EXPECT_EQ(in_lanes.values, plain.values);
  EXPECT_EQ(in_lanes.sum, plain.sum);
  EXPECT_EQ(plain.points_alone, 19 * 6 * 3);
#if !SELVAGE_GPU_COMPILER
  EXPECT_EQ(in_lanes.points_alone, 19 % LanePoint::lanes * 6 * 3);
#endif
}

/// Neighbours differ by factors of 30, and some are negative or 0.
KOKKOS_FUNCTION double square_at(Int3 p) {
  double square = p[0] % 5 - 1;
  for (int n = 0; n < (p[0] + p[1]) % 7; ++n) square *= 30;
  return square;
}

struct SeedSquares {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> square) const { square[p] = square_at(p); }
};

/// Heron's method. It gives the root, its passes, and a branch's result.
template <bool InLanes>
struct IterateToRoot {
  static constexpr bool in_lanes = InLanes;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<double> square, Out<Vec3> result) const {
    const ValueAt<P> size = math::abs(square[p]);
    ValueAt<P> root = size;
    ValueAt<P> passes = 0;
    ValueAt<P, bool> is_open = size != 0;
    while (math::any(is_open)) {
      const ValueAt<P> next = 0.5 * (root + size / root);
      const auto is_close = math::abs(next - root) <= 1e-4 * root;
      root = math::select(is_open, next, root);
      passes += math::select(is_open, 1, 0);
      is_open = is_open && !is_close;
    }
    result.component(p, 0) = root;
    result.component(p, 1) = passes;
    result.component(p, 2) = math::branch(
        square[p] > 0 || square[p] == 0, [&] { return math::sqrt(square[p]); },
        [] { return -1.0; });
  }
};

template <bool InLanes>
std::map<std::array<int, 4>, double> iterate_to_roots() {
  const CellField<double> square("square");
  const CellField<Vec3> result("result");
  const Model model(
      level_of({19, 6, 3}, {1, 3, 1}), [](Tasks& /*tasks*/) {},
      [&](Tasks& tasks) {
        tasks.kernel("seed", SeedSquares{}, computes(square));
        tasks.kernel("iterate", IterateToRoot<InLanes>{}, reads(square), computes(result));
      },
      {"result"});
  Trial trial(model, plain_rig(model.level(), {Home{host}}, {}));
  trial.advance(1, 0.1);
  std::map<std::array<int, 4>, double> values;
  trial.visit_field("result",
                    [&](Int3 p, int n, double value) { values[{p[0], p[1], p[2], n}] = value; });
  return values;
}

/// The iteration stops short of rounding, so one pass too many in a lane would change its bits.
TEST(Lanes, EndAnIterationEachAtItsOwnPass) {
  const auto values = iterate_to_roots<true>();
  EXPECT_EQ(values, iterate_to_roots<false>());
  if (!world().is_root()) return;
  std::set<double> passes;
  for (int i = 0; i < 19; ++i) {
    const double square = square_at({i, 0, 0});
    const double root = std::sqrt(std::abs(square));
    EXPECT_NEAR(values.at({i, 0, 0, 0}), root, 1e-8 * root);
    EXPECT_EQ(values.at({i, 0, 0, 2}), square < 0 ? -1 : root);
    passes.insert(values.at({i, 0, 0, 1}));
  }
  EXPECT_GT(passes.size(), 5U);
}

}  // namespace
}  // namespace selvage::test
