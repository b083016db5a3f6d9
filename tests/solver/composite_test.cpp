// The solver on random levels.
#include <selvage/selvage.hpp>
#include <selvage/solver.hpp>

#include "tests/support/random_levels.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test::composite {
namespace {

struct Rough {
  double least;
  double range;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> field) const {
    field[p] = least + range * ((7 * p[0] + 3 * p[1] * p[1] + 5 * p[2]) % 11) / 10;
  }
};

/// What is left of a u + div(flux) = f, in the cells of the equation.
struct Imbalance {
  double a;
  double volume;
  KOKKOS_FUNCTION void operator()(Point p, In<int> covered, In<double> u, In<double> f,
                                  In<double> x, In<double> y, In<double> z, double& least,
                                  double& most, double& total) const {
    if (covered[p] == 1) return;
    least = most = a * u[p] - f[p] + (x[p + unit(0)] - x[p]) / p.spacing()[0] +
                   (y[p + unit(1)] - y[p]) / p.spacing()[1] +
                   (z[p + unit(2)] - z[p]) / p.spacing()[2];
    total = volume * u[p];
  }
};

struct Case {
  Int3 periodic;
  Walls walls;
  double a;
  bool has_rough_k;
  bool is_singular;
};

class Solving : public RefinedComponent {
 public:
  explicit Solving(const Case& its) : case_(its), u_("u", its.walls) {}

  void initialize(Tasks& tasks) override {
    tasks.kernel("guess", Rough{0, 1}, computes(u_));
    mark_covered(tasks, covered_);
  }

  void advance(Tasks& tasks) override {
    const FaceFields k{XFaceField<double>("kx"), YFaceField<double>("ky"),
                       ZFaceField<double>("kz")};
    const FaceFields flux{XFaceField<double>("x"), YFaceField<double>("y"),
                          ZFaceField<double>("z")};
    const CellField<double> f("f");
    tasks.kernel("f", Rough{-1, 3}, computes(f));
    tasks.kernel("kx", Rough{1, 2}, computes(k.x));
    tasks.kernel("ky", Rough{2, 1}, computes(k.y));
    tasks.kernel("kz", Rough{1, 1}, computes(k.z));
    Equation equation{.u = u_, .a = case_.a};
    if (case_.has_rough_k) equation.k = k;
    // The slabs would take longer to plan than all else.
    const Solver solver(tasks, "solve", equation,
                        {.tolerance = 1e-11, .smoother = Convergence::Smoother::points});
    solver.solve(f);
    solver.flux(flux);
    const Vec3 h = tasks.grid().spacing;
    tasks.kernel("imbalance", Imbalance{case_.a, h[0] * h[1] * h[2]}, reads(covered_), reads(u_),
                 reads(f), reads(flux.x, halo::faces(unit(0))), reads(flux.y, halo::faces(unit(1))),
                 reads(flux.z, halo::faces(unit(2))), computes(Min<>("least")),
                 computes(Max<>("most")), computes(Sum<>("total")));
  }

  void refine(Refinement& /*refinement*/) override {}

 private:
  Case case_;
  CellField<double> u_;
  CellField<int> covered_{"covered"};
};

void expect_balance(Trial& trial, const Case& its) {
  const double least = trial.result("least").front();
  EXPECT_NEAR(trial.result("most").front(), least, 1e-8);
  // A singular equation loses the mean of f, and u gets a mean of zero.
  EXPECT_NEAR(its.is_singular ? trial.result("total").front() : least, 0, 1e-8);
  EXPECT_LT(trial.result("solve_iterations").front(), 40);
}

TEST(CompositeSolver, BalancesItsFluxesOnRandomLevelsWithTheSameBits) {
  const std::vector<Case> cases{{{0, 0, 0}, walls::dirichlet(2), 0, false, false},
                                {{1, 0, 1}, walls::neumann(0), 0, true, true},
                                {{0, 1, 0}, walls::robin(1, 2, 3), 0.5, true, false}};
  unsigned seed = 10 * world().size();
  for (const Case& its : cases) {
    SCOPED_TRACE(++seed);
    Dice dice(seed);
    const Level base = level_of({8, 6, 4}, {2, 2, 1}, its.periodic);
    RefinementRules rules = random_rules(base.grid(), dice);
    rules.lock_step = true;
    Solving component(its);
    const Model model(base, rules, component, {"least", "most", "total", "solve_iterations"});
    const std::array covers{random_cover(model.program(), dice),
                            random_cover(model.program(), dice)};
    std::vector<std::vector<double>> results;
    for (const unsigned layout : {seed, seed + 100}) {
      const Rig rig = refined(movable_rig(base, layout), covers[0], layout);
      Trial trial(model, rig);
      trial.advance();
      expect_balance(trial, its);
      trial.regrid(refined(rig, covers[1], layout));
      trial.advance();
      expect_balance(trial, its);
      results.push_back({trial.result("least").front(), trial.result("total").front()});
    }
    EXPECT_EQ(results[0], results[1]);
  }
}

}  // namespace
}  // namespace selvage::test::composite
