// A kernel has the same bits in lanes as point by point.
#include <selvage/math.hpp>
#include <selvage/selvage.hpp>

#include <map>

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

}  // namespace
}  // namespace selvage::test
