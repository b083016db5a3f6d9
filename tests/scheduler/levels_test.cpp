// Reads from a coarser or finer level, of fields that encode their indices.
#include <selvage/selvage.hpp>

#include "tests/scheduler/codes.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

constexpr double beyond_wall = -5;

/// Each point of `box` has a weight of its own.
template <class Field>
constexpr double weighted_sum(const Field& field, const Box& box) {
  double sum = 0;
  double weight = 0;
  for (int k = box.lo[2]; k < box.hi[2]; ++k) {
    for (int j = box.lo[1]; j < box.hi[1]; ++j) {
      for (int i = box.lo[0]; i < box.hi[0]; ++i) sum += ++weight * field[{i, j, k}];
    }
  }
  return sum;
}

/// What a point sees of the other level, worked out by the definition.
struct Sight {
  Int3 ratio;
  Int3 halo;
  bool of_finer;
  int on_edges;

  constexpr Box from(Int3 p) const {
    Box seen;
    for (int axis = 0; axis < 3; ++axis) {
      const int by = ratio[axis];
      seen.lo[axis] = of_finer ? p[axis] * by : p[axis] / by;
      const int between = on_edges == 1 && p[axis] % by != 0 ? 2 : 1;
      const int within = on_edges == 1 ? 1 : by;
      seen.hi[axis] = seen.lo[axis] + (of_finer ? within : between);
    }
    return seen.grown(halo);
  }
  KOKKOS_FUNCTION void operator()(Point p, In<double> other, Out<double> seen) const {
    seen[p] = weighted_sum(other, from(p));
  }
};

struct AdvanceCode {
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> u) const { u[p] += code_of({}, 1); }
};

struct Encoded {
  const Level& level;
  const BoxSet& points;
  std::int64_t step;

  double operator[](Int3 p) const {
    const Grid& grid = level.grid();
    for (int axis = 0; axis < 3; ++axis) {
      const int period = grid.cells.hi[axis];
      if (grid.periodic[axis] == 1) p[axis] = (p[axis] % period + period) % period;
    }
    const auto holds = [&](const Box& box) { return box.contains(p); };
    return std::any_of(points.begin(), points.end(), holds) ? code_of(p, step) : beyond_wall;
  }
};

Level random_level(Dice& dice, bool is_large) {
  const Int3 cells =
      is_large ? Int3{dice.between(66, 72), 40, 33} : dice.between({1, 1, 1}, {13, 9, 8});
  const Int3 patches = dice.between({1, 1, 1}, {std::min(cells[0], 3), std::min(cells[1], 2), 1});
  std::vector<GridBox> boxes{{{{}, cells}, patches}};
  if (dice.one_in(3)) {
    boxes.push_back({{{cells[0], 0, 0}, {cells[0] + 3, cells[1] + 3, cells[2]}}});
    return level_of(boxes, {0, 0, dice.between(0, 1)});
  }
  return level_of(boxes, dice.between({0, 0, 0}, {1, 1, 1}));
}

/// The fine u is computed anew, and the coarse one changed in place, so that it is state.
template <Centring Where>
void check_reads_across(unsigned seed) {
  SCOPED_TRACE(seed);
  Dice dice(seed);
  const bool is_large = seed % 8 == 7;
  const Level level = random_level(dice, is_large);
  Int3 ratio = is_large ? Int3{2, 2, 1} : dice.between({1, 1, 1}, {3, 2, 4});
  ratio[dice.between(0, 1)] = 2;
  const Int3 widths = dice.one_in(2) ? Int3{} : dice.between({0, 0, 0}, {2, 1, 1});
  const Sight down{ratio, widths, true, stagger(Where)[0]};
  const Sight up{ratio, widths, false, stagger(Where)[0]};
  const Field<double, Where> u{"u", walls::constant(beyond_wall)};
  const auto result = [](const char* name) { return computes(Field<double, Where>(name)); };
  const Halo around = halo::all(widths);
  const Model model(
      level,
      [&](Tasks& tasks) {
        tasks.kernel("encode", Encode{}, computes(u));
        tasks.coarsened(ratio).kernel("encode", Encode{}, computes(u));
      },
      [&](Tasks& tasks) {
        Tasks coarse = tasks.coarsened(ratio);
        tasks.kernel("encode", Encode{}, computes(u));
        coarse.kernel("new", down, reads(finer(u), around), result("new"));
        coarse.host_kernel("old", down, reads(finer(old(u)), around), result("old"));
        tasks.kernel("early", up, reads(coarser(u, ratio), around), result("early"));
        coarse.kernel("add", AdvanceCode{}, modifies(u));
        tasks.kernel("late", up, reads(coarser(u, ratio), around), result("late"));
        for (const char* name : {"new", "old"}) {  // Only a reader keeps these alive.
          const Field<double, Where> kept(name);
          tasks.general(
              "keep", [](Patch&, In<double>) {}, on(region::within({}), Where),
              reads(coarser(kept, ratio)));
        }
      },
      {"early", "late"});
  Trial trial(model, movable_rig(model.level(), seed));
  trial.advance(2);
  trial.move(seed + 50);
  trial.advance(1);
  const auto expect = [&](const char* name, const Sight& sight, const char* source, int step) {
    const Variable& read = model.variable(source);
    const Encoded field{(*model.program().levels)[read.level], read.points->all(), step};
    trial.expect_field(name, [&](Int3 p, int) { return weighted_sum(field, sight.from(p)); });
  };
  expect("new@1", down, "u", 3);
  expect("old@1", down, "u", 2);
  expect("early", up, "u@1", 2);
  expect("late", up, "u@1", 3);
}

TEST(Levels, CellsSeeWhatTheyCoverAndWhatCoversThem) {
  for (unsigned seed = 0; seed < 24; ++seed) check_reads_across<Centring::cell>(seed);
}

TEST(Levels, NodesSeeThoseAtAndAroundThem) {
  for (unsigned seed = 30; seed < 39; ++seed) check_reads_across<Centring::node>(seed);
}

struct TakeMoments {
  KOKKOS_FUNCTION void operator()(Point p, Vec3& moments) const {
    moments = {1, p.position(0), p.spacing()[1]};
  }
};

TEST(Levels, HaveTheirOwnCellsPositionsAndSpacing) {
  const Sum<Vec3> moments{"moments"};
  const Declare measure = [&](Tasks& tasks) {
    Tasks coarse = tasks.coarsened({2, 1, 2}).coarsened({2, 3, 1});
    EXPECT_EQ(coarse.grid().cells.hi, (Int3{3, 2, 4}));
    EXPECT_EQ(coarse.count(Centring::node), 4 * 3 * 5);
    coarse.kernel("measure", TakeMoments{}, computes(moments));
  };
  const Model model(level_of({9, 6, 7}, {3, 2, 2}), measure, measure, {"moments"});
  EXPECT_EQ(Trial(model, 3).result("moments"), (std::vector<double>{24, 8 * (2 + 6 + 10), 24 * 3}));
}

}  // namespace
}  // namespace selvage::test
