// The solver, on systems whose right sides are made from known solutions.
#include <selvage/selvage.hpp>
#include <selvage/solver.hpp>

#include "tests/support/trial.hpp"
#include "tools/benchmarks/solver_media.hpp"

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
  double ripple = 0.125;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> value) const {
    const bool is_inside = Box{{3, 1, 3}, {9, 7, 11}}.contains(p);
    value[p] = least * (1 + ripple * ((p[0] + p[2]) % 4)) * (is_inside ? contrast : 1);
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

using Smoother = Convergence::Smoother;

struct System {
  Level level;
  Walls sides;
  double contrast = 1;
  double a = 0;
  std::string conditions = {};
  double offset = 0;  ///< Of the right side, which only a singular system forgives.
  Convergence convergence{
      .tolerance = 1e-10, .most_iterations = 40, .norm = Convergence::Norm::residual};
  bool has_constant_k = false;
  double along_x = 1;  ///< A factor of kx.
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
            const Material material{1, system.contrast, system.has_constant_k ? 0 : 0.125};
            tasks.kernel("kx", Material{system.along_x, system.contrast, material.ripple},
                         computes(k.x));
            tasks.kernel("ky", material, computes(k.y));
            tasks.kernel("kz", material, computes(k.z));
            tasks.kernel("a", Material{system.a, 1}, computes(a));
            tasks.kernel("sought", Sought{}, computes(known), computes(u));
            tasks.kernel("f", RightSide{system.offset}, reads(k.x, halo::faces(unit(0))),
                         reads(k.y, halo::faces(unit(1))), reads(k.z, halo::faces(unit(2))),
                         reads(a), reads(known, around), computes(f));
          },
          [&](Tasks& tasks) {
            Solver(tasks, "u", system.has_constant_k ? Equation{u} : Equation{u, k, a},
                   system.convergence)
                .solve(f);
          },
          {"u_iterations", "u_residual"},
          system.conditions};
}

Trial plain_trial(const Model& model) {
  const Home home{Backend::has_gpus() ? 0 : host};
  return {model, plain_rig(model.level(), {home},
                           Backend::has_gpus() ? devices_of_the_build(1) : Backend::Options{})};
}

void expect_solution(const System& system, int most_iterations, bool is_singular) {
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

/// Planes take thousands of messages in a row, which are slow on ranks that share cores. There, one
/// run of `solvertest` stands for the others.
bool takes_too_long(const Level& level) {
  return world().size() > 1 && level.grid().cells.extent()[2] > 1;
}

void expect_solved(System system, int most_iterations, bool is_singular = false) {
  system.convergence.smoother = Smoother::points;
  expect_solution(system, most_iterations, is_singular);
  if (takes_too_long(system.level)) return;
  system.convergence.smoother = Smoother::slabs;
  expect_solution(system, std::min(most_iterations, 12), is_singular);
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

/// The hole cuts lines along both axes, next to lines that go on.
Level flat_frame() {
  return level_of({{{{}, {11, 29, 1}}, {1, 2, 1}},
                   {{{11, 0, 0}, {18, 9, 1}}, {1, 1, 1}},
                   {{{11, 20, 0}, {18, 29, 1}}, {1, 1, 1}},
                   {{{18, 0, 0}, {37, 29, 1}}, {2, 1, 1}}},
                  {0, 0, 1});
}

TEST_F(Solving, TakesAFlatGridOfSeveralBoxes) {
  expect_solved({flat_frame(), walls::dirichlet(1), 10}, 25);
  expect_solved({flat_frame(), walls::symmetry(), 10}, 25, true);
}

TEST_F(Solving, TakesItsSidesFromTheInput) {
  const std::string window =
      R"(<Face side="x-"><BCType id="all" label="u" var="Neumann" value="0.5"/></Face>
         <Face circle="x-" origin="0 8 8" radius="3.2">
           <BCType id="all" label="u" var="Dirichlet" value="4"/></Face>)";
  expect_solved({level_of({16, 16, 16}, {2, 2, 2}), walls::symmetry(), 1, 0, window}, 17);
}

TEST_F(Solving, TakesAChannelWithABlockAndAnOutflowOnPartOfASide) {
  const Level open = level_of({96, 41, 1}, {2, 2, 1}, {0, 0, 1});
  const Level blocked = level_of({{{{}, {21, 41, 1}}, {1, 2, 1}},
                                  {{{21, 0, 0}, {30, 17, 1}}, {1, 1, 1}},
                                  {{{21, 26, 0}, {30, 41, 1}}, {1, 1, 1}},
                                  {{{30, 0, 0}, {96, 41, 1}}, {2, 1, 1}}},
                                 {0, 0, 1});
  const std::string outflow =
      R"(<Face side="x+"><BCType id="all" label="u" var="Neumann" value="0"/></Face>
         <Face circle="x+" origin="96 14 0.5" radius="5.2">
           <BCType id="all" label="u" var="Dirichlet" value="0"/></Face>)";
  const auto expect_few = [](System system, bool is_singular) {
    system.has_constant_k = true;
    expect_solution(system, 16, is_singular);
  };
  expect_few({open, walls::symmetry(), 1, 0, outflow}, false);
  expect_few({blocked, walls::symmetry(), 1, 0, outflow}, false);
  expect_few({blocked, walls::symmetry().with(Face::x_plus, walls::dirichlet(0))}, false);
  expect_few({blocked, walls::symmetry()}, true);
}

double passes_of(Trial& trial, const std::string& loop) {
  const auto& passes = trial.runtime().passes();
  return passes.contains(loop) ? static_cast<double>(passes.at(loop)) : 0;
}

void expect_same_bits(const Level& level, Smoother smoother, unsigned layouts) {
  const bool switches = smoother == Smoother::automatic;
  System system{level, walls::dirichlet(1), 10};
  system.along_x = switches ? 1000 : 1;
  system.convergence.tolerance = smoother == Smoother::points ? 1e-3 : 0.1;
  if (switches) system.convergence.tolerance = 1e-5;
  system.convergence.smoother = smoother;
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
  EXPECT_EQ(passes_of(plain, "u builds slabs"), switches ? 1 : 0);
  for (unsigned seed = 0; seed < layouts; ++seed) {
    Trial trial(model, movable_rig(model.level(), seed));
    if (seed % 2 == 1) trial.move(seed + 10);
    EXPECT_EQ(digest(trial), expected) << seed;
  }
}

TEST_F(Solving, GivesTheSameBitsOnAnyLayout) {
  expect_same_bits(level_of({11, 10, 7}, {3, 2, 2}, {0, 1, 0}), Smoother::points, 6);
  expect_same_bits(level_of({19, 35, 1}, {2, 3, 1}, {1, 0, 1}), Smoother::automatic, 3);
  expect_same_bits(flat_frame(), Smoother::slabs, 1);
  const Level deep = level_of({4, 17, 3}, {2, 2, 1}, {0, 1, 1});
  if (!takes_too_long(deep)) expect_same_bits(deep, Smoother::slabs, 2);
}

TEST_F(Solving, SolvesALineInOneIterationOfSlabs) {
  const auto expect_one = [](System system) {
    system.convergence.smoother = Smoother::slabs;
    expect_solution(system, 1, false);
  };
  for (const Int3 cells : {Int3{290, 1, 1}, Int3{1, 17, 1}, Int3{1, 1, 32}}) {
    expect_one({level_of(cells, {1, 1, 1}, {1, 1, 1}), walls::symmetry(), 1, 0.5});
  }
  expect_one({level_of({290, 1, 1}, {3, 1, 1}, {0, 1, 1}), walls::dirichlet(2)});
}

TEST_F(Solving, CountsPointsAndSlabsTowardsOneLimit) {
  System system{level_of({19, 35, 1}, {2, 3, 1}, {1, 0, 1}), walls::dirichlet(1)};
  system.along_x = 30;
  const auto solve = [&] {
    const Model model = model_of(system);
    Trial trial = plain_trial(model);
    trial.advance();
    EXPECT_GT(passes_of(trial, "u by slabs"), 1);
    return static_cast<int>(trial.result("u_iterations").at(0));
  };
  const int needed = solve();
  system.convergence.most_iterations = needed;
  EXPECT_EQ(solve(), needed);
  system.convergence.most_iterations = needed - 1;
  EXPECT_TRUE(refuses<StepFailed>(solve, {"'u by slabs'", "after " + std::to_string(needed - 1)}));
}

using media::Medium;

/// One medium after another, in successive steps.
struct MediumOfStep {
  int axis;
  Int3 cells;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> k) const {
    const auto medium = static_cast<Medium>(p.step() - 1);
    media::Coefficient{medium, axis, cells}(p, k);
  }
};

struct SquaredMisfit {
  KOKKOS_FUNCTION void operator()(Point p, In<double> f, In<double> image, double& misfit,
                                  double& size) const {
    misfit = (f[p] - image[p]) * (f[p] - image[p]);
    size = f[p] * f[p];
  }
};

const FaceFields k_on_faces{XFaceField<double>("kx"), YFaceField<double>("ky"),
                            ZFaceField<double>("kz")};

void declare_divergence(Tasks& tasks, const CellField<double>& f) {
  tasks.kernel("f", media::Divergence{tasks.grid().cells.extent()},
               reads(k_on_faces.x, halo::faces(unit(0))), reads(k_on_faces.y, halo::faces(unit(1))),
               reads(k_on_faces.z, halo::faces(unit(2))), computes(f));
}

/// At the default settings. The residual is that of the equation as a user would write it.
void expect_all_media_solved(const Level& level, const Walls& sides) {
  const CellField<double> u{"u", sides};
  const CellField<double> a{"a"};
  const CellField<double> f{"f"};
  const CellField<double> image{"image"};
  const Int3 cells = level.grid().cells.extent();
  const Declare advance = [&](Tasks& tasks) {
    tasks.kernel("kx", MediumOfStep{0, cells}, computes(k_on_faces.x));
    tasks.kernel("ky", MediumOfStep{1, cells}, computes(k_on_faces.y));
    tasks.kernel("kz", MediumOfStep{2, cells}, computes(k_on_faces.z));
    tasks.kernel("u", Nothing{}, computes(u));
    tasks.kernel("a", Nothing{}, computes(a));
    declare_divergence(tasks, f);
    Solver(tasks, "u", {u, k_on_faces}).solve(f);
    tasks.kernel("image", RightSide{0}, reads(k_on_faces.x, halo::faces(unit(0))),
                 reads(k_on_faces.y, halo::faces(unit(1))),
                 reads(k_on_faces.z, halo::faces(unit(2))), reads(a), reads(u, halo::faces(1)),
                 computes(image));
    tasks.kernel("misfit", SquaredMisfit{}, reads(f), reads(image), computes(Sum<>("misfit")),
                 computes(Sum<>("size")));
  };
  const Model model(level, [](Tasks&) {}, advance, {"u_iterations", "misfit", "size"});
  Trial trial = plain_trial(model);
  double iterations = 0;
  for (const std::string& medium : media::names) {
    SCOPED_TRACE(medium);
    trial.advance();
    iterations += trial.result("u_iterations").at(0);
    EXPECT_EQ(iterations, passes_of(trial, "u") + passes_of(trial, "u by slabs"));
    if (medium == "uniform" || medium == "smooth") {
      EXPECT_EQ(passes_of(trial, "u builds slabs"), 0);
    }
    EXPECT_LE(trial.result("u_iterations").at(0), 25);
    // The solver's norm divides by the root of the diagonal, which varies by a factor of 32.
    EXPECT_LT(std::sqrt(trial.result("misfit").at(0) / trial.result("size").at(0)), 1e-6);
  }
}

TEST_F(Solving, TakesAnisotropyJumpsAndSolidsInTwoDimensions) {
  if (world().size() > 1) GTEST_SKIP() << "it takes too long";
  expect_all_media_solved(level_of({75, 64, 1}, {2, 2, 1}, {0, 0, 1}), walls::dirichlet(0));
  expect_all_media_solved(level_of({45, 51, 1}, {1, 3, 1}, {1, 0, 1}), walls::symmetry());
}

TEST_F(Solving, TakesAnisotropyJumpsAndSolidsInThreeDimensions) {
  const Level level = level_of({16, 21, 15}, {1, 3, 1}, {0, 0, 1});
  if (takes_too_long(level)) GTEST_SKIP() << "it takes too long";
  expect_all_media_solved(level, walls::symmetry());
}

/// The iterations for noise grow with the grid, so the small ones above say little about it.
TEST_F(Solving, TakesNoiseOnALargerGrid) {
  if (world().size() > 1) GTEST_SKIP() << "it takes too long";
  const Int3 cells{256, 256, 1};
  const CellField<double> u{"u", walls::dirichlet(0)};
  const CellField<double> f{"f"};
  const Declare advance = [&](Tasks& tasks) {
    tasks.kernel("kx", media::Coefficient{Medium::noise, 0, cells}, computes(k_on_faces.x));
    tasks.kernel("ky", media::Coefficient{Medium::noise, 1, cells}, computes(k_on_faces.y));
    tasks.kernel("kz", media::Coefficient{Medium::noise, 2, cells}, computes(k_on_faces.z));
    tasks.kernel("u", Nothing{}, computes(u));
    declare_divergence(tasks, f);
    Solver(tasks, "u", {u, k_on_faces}).solve(f);
  };
  const Model model(level_of(cells, {1, 1, 1}, {0, 0, 1}), [](Tasks&) {}, advance,
                    {"u_iterations"});
  Trial trial = plain_trial(model);
  trial.advance();
  EXPECT_LE(trial.result("u_iterations").at(0), 25);
}

/// A right side and a guess in the solid cells, which have no equation.
struct MarkSolids {
  KOKKOS_FUNCTION void operator()(Point p, In<double> kx, In<double> ky, Out<double> u,
                                  InOut<double> f) const {
    const bool is_solid = kx[p] + kx[p + unit(0)] + ky[p] + ky[p + unit(1)] == 0;
    u[p] = is_solid ? 7 : 0;
    f[p] += is_solid ? 1e6 : 3;
  }
};

TEST_F(Solving, LeavesSolidCellsAloneAndStaysAtTheSolutionOfACavity) {
  const Int3 cells{40, 37, 1};
  const CellField<double> u{"u", walls::symmetry()};
  const CellField<double> f{"f"};
  const Declare initialize = [&](Tasks& tasks) {
    tasks.kernel("kx", media::Coefficient{Medium::shell, 0, cells}, computes(k_on_faces.x));
    tasks.kernel("ky", media::Coefficient{Medium::shell, 1, cells}, computes(k_on_faces.y));
    tasks.kernel("kz", media::Coefficient{Medium::shell, 2, cells}, computes(k_on_faces.z));
    declare_divergence(tasks, f);
    tasks.kernel("mark", MarkSolids{}, reads(k_on_faces.x, halo::faces(unit(0))),
                 reads(k_on_faces.y, halo::faces(unit(1))), computes(u), modifies(f));
  };
  const Declare advance = [&](Tasks& tasks) {
    const Solver solver(tasks, "u", {u, k_on_faces});
    solver.solve(f);
    solver.solve(f, "again");
  };
  const Model model(level_of(cells, {2, 2, 1}, {0, 0, 1}), initialize, advance,
                    {"u", "again_iterations"});
  Trial trial = plain_trial(model);
  trial.advance(3);  // The later solves start from nothing but rounding.
  EXPECT_EQ(trial.result("again_iterations").at(0), 1);
  double solids = 0;
  double sum = 0;
  double size = 0;
  trial.visit_field("u", [&](Int3 p, int, double value) {
    const double radius = std::hypot((p[0] + 0.5) / 40 - 0.47, (p[1] + 0.5) / 37 - 0.47);
    const bool is_solid = std::abs(radius - 0.3) * 40 < 1;
    EXPECT_EQ(value == 7, is_solid) << p[0] << ", " << p[1];
    solids += is_solid ? 1 : 0;
    sum += is_solid ? 0 : value;
    size += std::abs(value);
  });
  EXPECT_GT(world().sum(solids), 100);
  EXPECT_NEAR(world().sum(sum), 0, 1e-13 * world().sum(size));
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
