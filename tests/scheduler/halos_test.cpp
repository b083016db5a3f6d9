#include <selvage/selvage.hpp>

#include "tests/scheduler/codes.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

struct Peek {
  Int3 offset;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> seen) const {
    seen[p] = u[p + offset];
  }
};

Int3 wrapped(Int3 index, Int3 period) {
  for (int axis = 0; axis < 3; ++axis) {
    index[axis] = (index[axis] % period[axis] + period[axis]) % period[axis];
  }
  return index;
}

/// Checks what each point of `u`, which encodes its index, sees at `offset`.
template <Centring C>
void expect_seen(const Level& level, const Field<double, C>& u, Int3 offset,
                 const std::function<double(Int3)>& expected, const std::string& conditions = "") {
  const Field<double, C> seen{"seen", ExtraCells{0}};
  const Halo reach = halo::all(largest(offset, -offset));
  const Model model(
      level,
      [&](Tasks& tasks) {
        tasks.kernel("encode", Encode{}, on(region::all()), computes(u));
        tasks.kernel("peek", Peek{offset}, reads(u, reach), computes(seen));
      },
      [](Tasks& /*tasks*/) {}, {"seen"}, conditions);
  Trial(model, 7 + offset[0]).expect_field("seen", [&](Int3 p, int) {
    return expected(p + offset);
  });
}

TEST(Halos, WrapAroundAxesNarrowerThanThemselves) {
  const Int3 cells{64, 1, 1};
  const Level level = level_of(cells, {4, 1, 1}, {1, 1, 1});
  const auto image = [&](Int3 p) { return code_of(wrapped(p, cells)); };
  for (const int width : {-3, -2, -1, 1, 2, 3}) {
    expect_seen(level, CellField<double>("u"), {width, -width, width}, image);
    expect_seen(level, NodeField<double>("u"), {width, width, -width}, image);
  }
}

TEST(Halos, CornersJoinPeriodicSidesAndWalls) {
  const CellField<double> u{"u", walls::dirichlet(0.5).with(Face::z_plus, walls::neumann(3))};
  for_each_index({{-1, -1, -1}, {2, 2, 2}}, [&](Int3 offset) {
    expect_seen(level_of({4, 4, 4}, {2, 2, 1}, {1, 0, 0}), u, offset, [](Int3 p) {
      double value = code_of({(p[0] + 4) % 4, std::clamp(p[1], 0, 3), std::clamp(p[2], 0, 3)});
      if (p[2] < 0) value = 1 - value;
      if (p[2] > 3) value -= 3;
      return p[1] < 0 || p[1] > 3 ? 1 - value : value;
    });
  });
}

TEST(Halos, ReachIntoExtraCells) {
  const Level level = level_of({5, 4, 3}, {3, 2, 2}, {}, {2, 2, 2});
  for (const Int3 offset : {Int3{2, -2, 2}, Int3{-2, 1, -1}}) {
    expect_seen(level, CellField<double>("u"), offset, [](Int3 p) { return code_of(p); });
    expect_seen(level, YFaceField<double>("u"), offset, [](Int3 p) { return code_of(p); });
  }
}

TEST(Halos, ANotchInAPeriodicAxisHasExtraCells) {
  const Level level = level_of(
      {{{{0, 0, 0}, {8, 2, 1}}, {3, 1, 1}}, {{{0, 2, 0}, {4, 6, 1}}, {2, 2, 1}}}, {1, 0, 0});
  const CellField<double> u{"u", ExtraCells{1}};
  expect_seen(level, u, {1, 0, 0}, [](Int3 p) { return code_of({p[0] % 8, p[1], 0}); });
  // Row 2 is also the layer above the lower box, which has claimed it under the other index.
  expect_seen(level, u, {-1, 0, 0},
              [](Int3 p) { return code_of({p[1] <= 2 ? (p[0] + 8) % 8 : p[0], p[1], 0}); });
}

TEST(Halos, TheInputOverridesWallsZoneByZone) {
  const std::string conditions =
      "<Face side='x-'><BCType id='0' label='u' var='Neumann' value='2'/></Face>"
      "<Face rectangle='x-' lower='0 1 0' upper='0 3 2'>"
      "<BCType id='0' label='u' var='Dirichlet' value='5'/></Face>";
  const auto expected = [](Int3 p) {
    if (p[0] >= 0) return code_of(p);
    const double image = code_of({0, p[1], p[2]});
    return p[1] >= 1 && p[1] < 3 && p[2] < 2 ? 10 - image : image - 2;
  };
  expect_seen(level_of({4, 4, 4}, {2, 2, 2}), CellField<double>("u", walls::constant(9)),
              {-1, 0, 0}, expected, conditions);
}

/// Takes long enough that a send which did not wait for it would carry the previous step's values.
struct EncodeSlowly {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const {
    double delay = 2;
    for (int n = 0; n < 300; ++n) delay = sqrt(delay + static_cast<double>(p.step()));
    u[p] = delay > 0 ? code_of(p, p.step()) : 0;
  }
};

struct CountWrong {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, InOut<double> wrong) const {
    if (u[p + unit(0)] != code_of({(p[0] + 1) % 6, p[1], p[2]}, p.step())) wrong[p] += 1;
  }
};

TEST(Halos, AThousandExchangesBehindASlowKernelStayExact) {
  const CellField<double> u{"u"};
  const CellField<double> wrong{"wrong"};
  const Model model(
      level_of({6, 2, 1}, {6, 1, 1}, {1, 1, 1}),
      [&](Tasks& tasks) { tasks.kernel("start", Encode{}, computes(wrong)); },
      [&](Tasks& tasks) {
        tasks.kernel("encode", EncodeSlowly{}, computes(u));
        tasks.kernel("check", CountWrong{}, reads(u, halo::faces(1)), modifies(wrong));
      },
      {"wrong"});
  Trial trial(model, 1);
  trial.advance(1000);
  trial.expect_field("wrong", [](Int3 p, int) { return code_of(p); });
}

struct EncodeAll {
  KOKKOS_FUNCTION void operator()(Point p, Out<float> narrow, Out<std::int64_t> wide,
                                  Out<Vec3> vector) const {
    narrow[p] = static_cast<float>(code_of(p));
    wide[p] = static_cast<std::int64_t>(code_of(p)) << 33;
    vector[p] = Vec3{1, 2, 3} * code_of(p);
  }
};

struct PeekAll {
  KOKKOS_FUNCTION void operator()(Point p, In<float> narrow, In<std::int64_t> wide, In<Vec3> vector,
                                  Out<Vec3> seen) const {
    seen[p] = vector[p + unit(0)];
    seen[p] += Vec3{narrow[p + unit(0)], static_cast<double>(wide[p + unit(0)] >> 33), 0};
    seen[p][2] += 1;
  }
};

TEST(Halos, OneMessageCarriesSeveralTypes) {
  const CellField<float> narrow{"narrow"};
  const CellField<std::int64_t> wide{"wide"};
  const CellField<Vec3> vector{"vector"};
  const CellField<Vec3> seen{"seen"};
  const Halo reach = halo::toward(Face::x_plus, 1);
  const Model model(
      level_of({7, 3, 1}, {7, 1, 1}, {1, 1, 1}),
      [&](Tasks& tasks) {
        tasks.kernel("encode", EncodeAll{}, computes(narrow), computes(wide), computes(vector));
        tasks.kernel("peek", PeekAll{}, reads(narrow, reach), reads(wide, reach),
                     reads(vector, reach), computes(seen));
      },
      [](Tasks& /*tasks*/) {}, {"seen"});
  Trial(model, 2).expect_field("seen", [](Int3 p, int n) {
    const double code = code_of({(p[0] + 1) % 7, p[1], p[2]});
    return n == 2 ? 3 * code + 1 : (n + 2) * code;
  });
}

// On a device, a piece of this size is launched alone and fills its own ghosts.
TEST(Halos, LargeBlocksFillTheirWalls) {
  const Level level = level_of({{{{}, {165, 160, 161}}}, {{{165, 0, 0}, {170, 160, 161}}}});
  expect_seen(level, CellField<double>("u", walls::neumann(0)), {-1, 1, 1}, [](Int3 p) {
    return code_of({std::max(p[0], 0), std::min(p[1], 159), std::min(p[2], 160)});
  });
}

}  // namespace
}  // namespace selvage::test
