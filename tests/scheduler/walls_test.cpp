// Walls whose values vary, and axes of one cell.
#include <selvage/selvage.hpp>
#include <selvage/solver.hpp>

#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

/// A field that is linear in space, so that every kind of wall continues it exactly.
struct Ramp {
  Vec3 slope;
  double rate;

  KOKKOS_FUNCTION double operator()(Vec3 at, double time) const {
    return (1 + rate * time) * dot(slope, at) + 3 * rate * time * time;
  }
};

/// a u + b du/dn of a ramp.
struct RampOnWall {
  Ramp ramp;
  double a;
  double b;
  Vec3 normal;

  bool depends_on_time() const { return ramp.rate != 0; }
  KOKKOS_FUNCTION double operator()(Vec3 at, double time) const {
    return a * ramp(at, time) + b * (1 + ramp.rate * time) * dot(ramp.slope, normal);
  }
};

Walls walls_of_ramp(const Ramp& ramp, Dice& dice) {
  Walls all = walls::symmetry();
  for (const Face face : all_faces) {
    Vec3 normal{};
    normal[axis_of(face)] = is_high(face) ? 1 : -1;
    const std::vector<Walls> kinds{walls::dirichlet(RampOnWall{ramp, 1, 0, normal}),
                                   walls::neumann(RampOnWall{ramp, 0, -1, normal}),
                                   walls::robin(2, 0.7, RampOnWall{ramp, 2, 0.7, normal})};
    const auto part = [](Vec3 at) { return at[0] + at[1] + at[2] > 6; };
    all = all.with(face, dice.pick(kinds));
    if (dice.one_in(3)) all = all.with(face, part, dice.pick(kinds));
  }
  return all;
}

struct SetRamp {
  Ramp ramp;
  double fraction;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const {
    u[p] = ramp(p.position(), p.time() + fraction * p.dt());
  }
};

/// The largest error of any point or ghost so far, within two cells.
struct RampError {
  Ramp ramp;
  double fraction;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, InOut<double> error) const {
    const double time = p.time() + fraction * p.dt();
    for (int n = 0; n < 125; ++n) {
      const Int3 q = p + Int3{n % 5 - 2, n / 5 % 5 - 2, n / 25 - 2};
      const double difference = std::fabs(u[q] - ramp(p.at(q).position(), time));
      if (!(difference <= error[p])) error[p] = difference;
    }
  }
};

template <Centring Where>
void expect_ramp_continued(unsigned seed) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  Dice dice(seed);
  const Int3 cells = dice.between({2, 1, 1}, {8, 6, 5});
  const Int3 periodic{0, 0, dice.between(0, 1)};
  std::vector<GridBox> boxes{{{{}, cells}, {2, std::min(cells[1], 2), 1}}};
  if (dice.one_in(2)) boxes.push_back({boxes[0].cells.shifted(unit(1) * cells[1])});
  const Ramp ramp{{1, -2, 0.5 * (1 - periodic[2])}, dice.pick<double>({0, 0.25, 0.25})};
  const Walls sides = walls_of_ramp(ramp, dice);
  const Field<double, Where> u{"u", sides};
  const Field<double, Where> stage{"stage", sides.at_stage(0.5)};
  const Field<double, Where> error{"error"};
  const Halo around = halo::all(2);
  const Model model(
      level_of(boxes, periodic),
      [&](Tasks& tasks) {
        tasks.kernel("set", SetRamp{ramp, 0}, computes(u));
        tasks.kernel("clear", SetRamp{{}, 0}, computes(error));
        tasks.kernel("check", RampError{ramp, 0}, reads(u, around), modifies(error));
      },
      [&](Tasks& tasks) {
        tasks.kernel("set", SetRamp{ramp, 1}, computes(u));
        tasks.kernel("set stage", SetRamp{ramp, 0.5}, computes(stage));
        tasks.kernel("check old", RampError{ramp, 0}, reads(old(u), around), modifies(error));
        tasks.kernel("check stage", RampError{ramp, 0.5}, reads(stage, around), modifies(error));
        tasks.kernel("check new", RampError{ramp, 1}, reads(u, around), modifies(error));
      },
      {"error"});
  const bool moves = dice.one_in(2);
  Trial trial(model, moves ? movable_rig(model.level(), seed) : random_rig(model.level(), seed));
  trial.advance(2, 0.5);
  if (moves) trial.move(seed + 1);
  trial.advance(3, 0.25);
  double worst = 0;
  trial.visit_field("error", [&](Int3, int, double value) {
    if (!(value <= worst)) worst = value;
  });
  EXPECT_LT(worst, 1e-12);
}

TEST(WallFunctions, ContinueALinearFieldIntoEveryGhostAtItsTime) {
  for (unsigned seed = 0; seed < 10; ++seed) expect_ramp_continued<Centring::cell>(seed);
  for (unsigned seed = 10; seed < 14; ++seed) expect_ramp_continued<Centring::y_face>(seed);
}

TEST(WallFunctions, AreObeyedByTheSolverAtTheEndOfTheStep) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    Dice dice(seed);
    const Ramp ramp{{1, -2, 0.5}, 0.25};
    const CellField<double> u{"u", walls_of_ramp(ramp, dice)};
    const CellField<double> f{"f"};
    const Model model(
        level_of({6, 5, 4}, {2, 2, 1}),
        [&](Tasks& tasks) { tasks.kernel("guess", SetRamp{}, computes(u)); },
        [&](Tasks& tasks) {
          tasks.kernel("source", SetRamp{ramp, 1}, computes(f));
          Solver(tasks, "u", {.u = u, .a = 1.0}, {.tolerance = 1e-12}).solve(f);
        },
        {"u"});
    Trial trial(model, movable_rig(model.level(), seed));
    trial.advance(2, 0.5);
    trial.visit_field("u", [&](Int3 cell, int /*component*/, double value) {
      EXPECT_NEAR(value, ramp(model.level().grid().position(cell, Centring::cell), 1), 1e-9);
    });
  }
}

struct WindOfHeight {
  KOKKOS_FUNCTION Vec3 operator()(Vec3 at, double time) const { return {at[1], time, 7}; }
};

struct CalmAir {
  KOKKOS_FUNCTION void operator()(Point p, Out<Vec<float, 3>> wind) const {
    wind[p] = Vec<float, 3>{};
  }
};

struct LookUpwind {
  KOKKOS_FUNCTION void operator()(Point p, In<Vec<float, 3>> wind, Out<Vec<float, 3>> seen) const {
    seen[p] = wind[p - unit(0)];
  }
};

TEST(WallFunctions, ChangeBesideAFieldThatNoStepWrites) {
  const CellField<Vec<float, 3>> wind{"wind", walls::constant(WindOfHeight{})};
  const CellField<Vec<float, 3>> seen{"seen"};
  const Model model(
      level_of({4, 4, 2}, {2, 2, 1}),
      [&](Tasks& tasks) { tasks.kernel("calm", CalmAir{}, computes(wind)); },
      [&](Tasks& tasks) {
        tasks.kernel("look", LookUpwind{}, reads(wind, halo::faces(1)), computes(seen));
      },
      {"seen"});
  for (unsigned seed = 0; seed < 4; ++seed) {
    Trial trial(model, seed);
    trial.advance(40);  // Enough for a device to replay them.
    trial.expect_field("seen", [](Int3 p, int n) {
      return p[0] > 0 ? 0 : WindOfHeight{}({0, p[1] + 0.5, 0}, 39)[n];
    });
  }
}

struct SpreadRamp {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> next) const {
    next[p] = u[p] + 0.125 * laplacian(u, p);
  }
};

TEST(FlatAxes, TakeNoGhostsUnlessAWallMakesThemDiffer) {
  const auto stored_points = [](const Walls& sides, Int3 periodic) {
    const CellField<double> u{"u", sides};
    const Model model(
        level_of({8, 1, 1}, {2, 1, 1}, periodic),
        [&](Tasks& tasks) { tasks.kernel("set", SetRamp{}, computes(u)); },
        [&](Tasks& tasks) {
          tasks.kernel("spread", SpreadRamp{}, reads(old(u), halo::faces(1)), computes(u));
        },
        {"u"});
    return model.program().slots[model.variable("u").slot].stored_around({{}, {8, 1, 1}}).extent();
  };
  EXPECT_EQ(stored_points(walls::dirichlet(0), {0, 1, 1}), (Int3{10, 1, 1}));
  EXPECT_EQ(stored_points(walls::neumann(0), {}), (Int3{10, 1, 1}));
  EXPECT_EQ(stored_points(walls::symmetry().with(Face::z_plus, walls::neumann(1)), {}),
            (Int3{10, 1, 3}));
  EXPECT_EQ(stored_points(walls::dirichlet(0), {0, 0, 1}), (Int3{10, 3, 1}));
}

struct SetByHeight {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = p[2] * p[2]; }
};

TEST(FlatAxes, TakeNoGhostsAlongXEither) {
  const CellField<double> u{"u", walls::neumann(0)};
  const Model model(
      level_of({1, 6, 12}, {1, 2, 3}, {1, 0, 0}),
      [&](Tasks& tasks) { tasks.kernel("set", SetByHeight{}, computes(u)); },
      [&](Tasks& tasks) {
        tasks.kernel("spread", SpreadRamp{}, reads(old(u), halo::all(1)), computes(u));
      },
      {"u"});
  const Slot& slot = model.program().slots[model.variable("u").slot];
  EXPECT_EQ(slot.stored_around({{}, {1, 6, 12}}).extent(), (Int3{1, 8, 14}));
  for (unsigned seed = 0; seed < 4; ++seed) {
    Trial trial(model, seed);
    trial.advance();
    trial.expect_field("u", [](Int3 p, int /*component*/) {
      const auto at = [](int k) { return std::pow(std::clamp(k, 0, 11), 2); };
      return at(p[2]) + 0.125 * (at(p[2] - 1) - 2 * at(p[2]) + at(p[2] + 1));
    });
  }
}

}  // namespace
}  // namespace selvage::test
