// The solver, on systems whose right sides are made from known solutions.
#include <selvage/selvage.hpp>
#include <selvage/solver.hpp>

#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

/// Rough, so that all modes count, and the same on the host and on a GPU.
constexpr double sought(Int3 p) {
  return (p[0] * 7 + p[1] * p[1] * 3 + p[2] * 5) % 16 / 16.0 + p[0];
}

struct Sought {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> known, Out<double> guess) const {
    known[p] = sought(p);
    guess[p] = 0.25 * p[1];
  }
};

/// Higher by `contrast` in a block whose sides lie within coarse cells.
struct Material {
  double least;
  double contrast;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> value) const {
    const bool is_inside = Box{{3, 1, 3}, {9, 7, 11}}.contains(p);
    value[p] = least * (1 + 0.125 * ((p[0] + p[2]) % 4)) * (is_inside ? contrast : 1);
  }
};

/// The equation as a user would write it, through the ghosts of the walls.
struct RightSide {
  double offset;
  KOKKOS_FUNCTION void operator()(Point p, In<double> kx, In<double> ky, In<double> kz,
                                  In<double> a, In<double> u, Out<double> f) const {
    const auto outflow = [&](int axis, const In<double>& k) {
      const Int3 step = unit(axis);
      return (k[p] * (u[p] - u[p - step]) - k[p + step] * (u[p + step] - u[p])) *
             p.inverse_spacing_squared()[axis];
    };
    f[p] = a[p] * u[p] + outflow(0, kx) + outflow(1, ky) + outflow(2, kz) + offset;
  }
};

struct System {
  Level level;
  Walls sides;
  double contrast = 1;
  double a = 0;
  std::string conditions = {};
  double offset = 0;  ///< Of the right side, which only a singular system forgives.
  Convergence convergence{
      .tolerance = 1e-10, .most_iterations = 40, .norm = Convergence::Norm::residual};
};

Model model_of(const System& system) {
  const CellField<double> u{"u", system.sides};
  const CellField<double> known{"known", system.sides.labelled("u")};
  const FaceFields k{XFaceField<double>("kx"), YFaceField<double>("ky"), ZFaceField<double>("kz")};
  const CellField<double> a{"a"};
  const CellField<double> f{"f"};
  const Halo around = halo::faces(1);
  return {system.level,
          [&](Tasks& tasks) {
            const Material material{1, system.contrast};
            tasks.kernel("kx", material, computes(k.x));
            tasks.kernel("ky", material, computes(k.y));
            tasks.kernel("kz", material, computes(k.z));
            tasks.kernel("a", Material{system.a, 1}, computes(a));
            tasks.kernel("sought", Sought{}, computes(known), computes(u));
            tasks.kernel("f", RightSide{system.offset}, reads(k.x, halo::faces(unit(0))),
                         reads(k.y, halo::faces(unit(1))), reads(k.z, halo::faces(unit(2))),
                         reads(a), reads(known, around), computes(f));
          },
          [&](Tasks& tasks) { Solver(tasks, "u", {u, k, a}, system.convergence).solve(f); },
          {"u_iterations", "u_residual"},
          system.conditions};
}

Trial plain_trial(const Model& model) {
  const Home home{Backend::has_gpus() ? 0 : host};
  return {model, plain_rig(model.level(), {home},
                           Backend::has_gpus() ? devices_of_the_build(1) : Backend::Options{})};
}

void expect_solved(const System& system, int most_iterations, bool is_singular = false) {
  const Model model = model_of(system);
  Trial trial = plain_trial(model);
  trial.advance();
  double mean = 0;
  for (const Box& box : system.level.cells())
    for_each_index(box, [&](Int3 p) { mean += sought(p); });
  mean /= static_cast<double>(system.level.cells().volume());
  double error = 0;
  trial.visit_field("u", [&](Int3 p, int, double value) {
    error = std::max(error, std::abs(value - sought(p) + (is_singular ? mean : 0)));
  });
  EXPECT_LT(error, 1e-6);
  EXPECT_LE(trial.result("u_iterations").at(0), most_iterations);
}

/// With so many ranks on few cores, the hundreds of reductions take minutes.
class Solving : public testing::Test {
  void SetUp() override {
    if (world().size() > 5) GTEST_SKIP() << "it takes too long";
  }
};

TEST_F(Solving, TakesDirichletNeumannAndPeriodicSidesAtOddSizes) {
  const Walls mixed = walls::neumann(0.5).with(Face::x_minus, walls::dirichlet(2));
  expect_solved({level_of({17, 23, 19}, {2, 3, 2}), walls::dirichlet(-1)}, 15);
  expect_solved({level_of({33, 9, 14}, {3, 1, 2}), mixed}, 15);
  expect_solved({level_of({15, 21, 2}, {2, 2, 1}, {0, 1, 1}), walls::constant(3)}, 15);
  expect_solved({level_of({1, 1, 1}, {1, 1, 1}), walls::dirichlet(1)}, 1);
  expect_solved({level_of({13, 1, 1}, {2, 1, 1}, {1, 1, 1}), walls::symmetry(), 1, 0.01}, 15);
}

TEST_F(Solving, GivesASingularSystemItsSolutionOfMeanZero) {
  expect_solved({level_of({16, 13, 18}, {2, 2, 2}), walls::neumann(0.25)}, 15, true);
  expect_solved({level_of({37, 27, 1}, {2, 2, 1}, {1, 1, 1}), walls::symmetry()}, 15, true);
  expect_solved({level_of({12, 12, 11}, {2, 2, 2}, {1, 0, 1}), walls::symmetry(), 1, 0, "", 7}, 15,
                true);
  expect_solved({level_of({1, 1, 1}, {1, 1, 1}), walls::symmetry()}, 1, true);
}

TEST_F(Solving, StaysAtTheSolutionOfASingularSystem) {
  System system{level_of({16, 16, 1}, {2, 2, 1}, {1, 1, 1}), walls::symmetry(), 1, 0, "", 1000};
  const Model model = model_of(system);
  Trial trial = plain_trial(model);
  trial.advance(3);  // The later solves start from nothing but rounding.
  EXPECT_LT(trial.result("u_residual").at(0), 1e-18);
}

struct Nothing {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> field) const { field[p] = 0; }
};

TEST_F(Solving, TakesAHugeValueOnItsWalls) {
  const CellField<double> u{"u", walls::dirichlet(1e20)};
  const CellField<double> f{"f"};
  const Model model(
      level_of({6, 5, 4}, {2, 1, 2}),
      [&](Tasks& tasks) { tasks.kernel("u", Nothing{}, computes(u)); },
      [&](Tasks& tasks) {
        tasks.kernel("f", Nothing{}, computes(f));
        Solver(tasks, "u", {u}).solve(f);
      },
      {});
  Trial trial = plain_trial(model);
  trial.advance();
  trial.visit_field("u", [](Int3 /*p*/, int, double value) { EXPECT_NEAR(value, 1e20, 1e14); });
}

TEST_F(Solving, CopesWithJumpsLongCellsAndCorners) {
  expect_solved({level_of({16, 16, 16}, {2, 2, 2}), walls::dirichlet(0), 1000}, 35);
  expect_solved({level_of({16, 16, 16}, {2, 2, 2}), walls::dirichlet(0), 0.01}, 25);
  expect_solved(
      {{Grid{{}, {1, 0.05, 0.3}, {}}, {{{{}, {12, 40, 20}}, {2, 2, 2}}}}, walls::dirichlet(1)}, 15);
  const Level corner =
      level_of({{{{}, {19, 7, 9}}, {2, 1, 1}}, {{{0, 7, 0}, {9, 21, 9}}, {1, 2, 1}}});
  expect_solved({corner, walls::dirichlet(1)}, 17);
  expect_solved({corner, walls::symmetry()}, 17, true);
}

TEST_F(Solving, TakesItsSidesFromTheInput) {
  const std::string window =
      R"(<Face side="x-"><BCType id="all" label="u" var="Neumann" value="0.5"/></Face>
         <Face circle="x-" origin="0 8 8" radius="3.2">
           <BCType id="all" label="u" var="Dirichlet" value="4"/></Face>)";
  expect_solved({level_of({16, 16, 16}, {2, 2, 2}), walls::symmetry(), 1, 0, window}, 17);
}

TEST_F(Solving, GivesTheSameBitsOnAnyLayout) {
  System system{level_of({11, 10, 7}, {3, 2, 2}, {0, 1, 0}), walls::dirichlet(1), 10};
  system.convergence.tolerance = 1e-3;
  const Model model = model_of(system);
  const auto digest = [&](Trial& trial) {
    trial.advance();
    std::uint32_t bits = 0;
    trial.visit_field("u", [&](Int3 p, int, double value) {
      bits += static_cast<std::uint32_t>(std::bit_cast<std::uint64_t>(value) % 1000003) *
              static_cast<std::uint32_t>(1 + p[0] + 11 * p[1] + 110 * p[2]);
    });
    return std::pair(std::fmod(world().sum(bits), 0x1p32), trial.result("u_residual").at(0));
  };
  Trial plain = plain_trial(model);
  const auto expected = digest(plain);
  for (unsigned seed = 0; seed < 6; ++seed) {
    Trial trial(model, movable_rig(model.level(), seed));
    if (seed % 2 == 1) trial.move(seed + 10);
    EXPECT_EQ(digest(trial), expected) << seed;
  }
}

TEST(Equations, AreRefusedWithoutSidesOrWithNegativeCoefficients) {
  const auto set_up = [](const Equation& equation) {
    Model(
        level_of({4, 4, 4}, {1, 1, 1}), [&](Tasks& tasks) { Solver(tasks, "u", equation); },
        [](Tasks&) {}, {});
  };
  const CellField<double> walled{"u", walls::symmetry()};
  EXPECT_TRUE(
      refuses<DeclarationError>([&] { set_up({CellField<double>("u")}); }, {"'u'", "walls"}));
  EXPECT_TRUE(refuses<DeclarationError>([&] { set_up({walled, Vec3{1, -1, 1}}); }, {"negative"}));
  EXPECT_TRUE(refuses<DeclarationError>([&] { set_up({walled, Vec3{}, -1.0}); }, {"negative"}));
  const Declare cut = [&](Tasks& tasks) { Solver(tasks, "u", {walled, Vec3{1, 0, 0}}); };
  EXPECT_TRUE(refuses<DeclarationError>(
      [&] { Model(level_of({4, 4, 4}, {1, 1, 1}, {1, 0, 0}), cut, cut, {}); },
      {"falls into parts"}));
}

}  // namespace
}  // namespace selvage::test
