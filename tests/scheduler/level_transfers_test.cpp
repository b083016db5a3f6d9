// How faces, nodes and Runge-Kutta stages pass between levels, against exact solutions.
#include <selvage/selvage.hpp>

#include <map>

#include "tests/scheduler/rising_plane.hpp"
#include "tests/support/random_levels.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test::transfers {
namespace {

template <Centring C>
void expect_exact_plane(unsigned seed) {
  SCOPED_TRACE(seed);
  Dice dice(seed);
  const Level base = level_of({6, 4, 4}, {2, 2, 1});
  const Field<double, C> u("u", walls::dirichlet(RisingPlane{}));
  Declared component([&](Tasks& tasks) { tasks.kernel("start", RisingPlane{}, computes(u)); },
                     [&](Tasks& tasks) {
                       tasks.kernel("carry", RisingPlane{}, reads(old(u), halo::faces(1)),
                                    computes(u));
                     },
                     [&](Refinement& refinement) { refinement.average(u); });
  const Model model(base, random_rules(base.grid(), dice), component, {});
  const Rig rig = refined(movable_rig(base, seed), random_cover(model.program(), dice), seed);
  Trial trial(model, rig);
  trial.advance(2, 0.125);
  trial.regrid(refined(rig, random_cover(model.program(), dice), seed + 1));
  trial.advance(2, 0.125);
  for (int level = 0; level < 3; ++level) {
    const Grid& grid = (*model.program().levels)[level].grid();
    double errors = 0;
    trial.visit_field(detail::name_on_level("u", level), [&](Int3 point, int, double value) {
      errors += std::abs(value - RisingPlane{}(grid.position(point, C), 0.5));
    });
    EXPECT_LT(errors, 1e-10) << "level " << level;
  }
}

TEST(LevelTransfers, CarryAPlaneExactlyOnFacesEdgesAndNodes) {
  for (unsigned seed = 0; seed < 2; ++seed) {
    expect_exact_plane<Centring::y_face>(seed);
    expect_exact_plane<Centring::x_edge>(seed + 2);
    expect_exact_plane<Centring::node>(seed + 4);
  }
}

/// The curl of a rough potential on the edges, which has no divergence on its level.
struct Curl {
  int axis;
  Int3 cells;

  KOKKOS_FUNCTION double potential(Int3 edge, int along) const {
    return (7 * (edge[0] % cells[0]) + 3 * (edge[1] % cells[1]) * (edge[0] % cells[0]) +
            5 * (edge[2] % cells[2]) + along) %
           11;
  }
  KOKKOS_FUNCTION void operator()(Point p, Out<double> flow) const {
    const int b = (axis + 1) % 3;
    const int c = (axis + 2) % 3;
    flow[p] = (potential(p + unit(b), c) - potential(p, c)) / p.spacing()[b] -
              (potential(p + unit(c), b) - potential(p, b)) / p.spacing()[c];
  }
};

struct Divergence {
  KOKKOS_FUNCTION void operator()(Point p, In<double> x, In<double> y, In<double> z,
                                  double& largest, double& squares) const {
    largest = std::abs((x[p + unit(0)] - x[p]) / p.spacing()[0] +
                       (y[p + unit(1)] - y[p]) / p.spacing()[1] +
                       (z[p + unit(2)] - z[p]) / p.spacing()[2]);
    squares = x[p] * x[p] + y[p] * y[p] + z[p] * z[p];
  }
};

double divergence_after_regrids(unsigned seed, bool keeps_it) {
  Dice dice(seed);
  const Level base = level_of({6, 4, 4}, {2, 2, 1}, dice.between({}, Int3::filled(1)));
  const XFaceField<double> x("x");
  const YFaceField<double> y("y");
  const ZFaceField<double> z("z");
  Declared component(
      [&](Tasks& tasks) {
        const Int3 cells = tasks.grid().cells.hi;
        tasks.kernel("x", Curl{0, cells}, computes(x));
        tasks.kernel("y", Curl{1, cells}, computes(y));
        tasks.kernel("z", Curl{2, cells}, computes(z));
      },
      [&](Tasks& tasks) {
        tasks.kernel("divergence", Divergence{}, on(region::domain(), Centring::cell),
                     reads(x, halo::faces(unit(0))), reads(y, halo::faces(unit(1))),
                     reads(z, halo::faces(unit(2))), computes(Max<>("largest")),
                     computes(Sum<>("squares")));
      },
      [&](Refinement& refinement) {
        if (keeps_it) refinement.keep_divergence(x, y, z);
      });
  const Model model(base, random_rules(base.grid(), dice), component, {"largest", "squares"});
  // Level 0 alone has no divergence. Later grids keep some fine faces, and add others beside them.
  const Rig rig = refined(movable_rig(base, seed), Cover(3), seed);
  Trial trial(model, rig);
  trial.advance();
  double largest = 0;
  for (int round = 0; round < 4; ++round) {
    trial.regrid(refined(rig, random_cover(model.program(), dice), seed + round));
    trial.advance();
    largest = std::max(largest, trial.result("largest").front());
    EXPECT_GT(trial.result("squares").front(), 100);
  }
  return largest;
}

TEST(LevelTransfers, KeepAVectorFreeOfDivergenceThroughRegrids) {
  for (unsigned seed = 0; seed < 5; ++seed)
    EXPECT_LT(divergence_after_regrids(seed, true), 1e-12) << seed;
  EXPECT_GT(divergence_after_regrids(1, false), 0.1);
}

/// du/dt = -u^2 from u = 1, with a diffusion that does nothing as long as the ghosts agree.
struct Slope {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> slope) const {
    slope[p] = -u[p] * u[p] + 0.1 * laplacian(u, p);
  }
};

struct Combine {
  Vec<double, 4> weights;
  KOKKOS_FUNCTION void operator()(Point p, In<double> start, PerMaterial<In<double>> slopes,
                                  Out<double> stage) const {
    double sum = start[p];
    for (int n = 0; n < slopes.size(); ++n) sum += p.dt() * weights[n] * slopes[n][p];
    stage[p] = sum;
  }
};

struct One {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = 1; }
};

using Tableau = std::vector<std::vector<double>>;

double error_of(const Tableau& tableau, int steps, bool is_declared) {
  const auto field = [](const std::string& name) {
    return CellField<double>(name, walls::neumann(0));
  };
  const CellField<double> u = field("u");
  std::vector<CellField<double>> stages;
  for (std::size_t n = 1; n < tableau.size(); ++n)
    stages.push_back(field("stage " + std::to_string(n)));
  const auto advance = [&](Tasks& tasks) {
    std::vector<CellField<double>> slopes;
    for (std::size_t n = 0; n < tableau.size(); ++n) {
      slopes.push_back(field("slope " + std::to_string(n)));
      tasks.kernel("slope", Slope{},
                   n == 0 ? reads(old(u), halo::faces(1)) : reads(stages[n - 1], halo::faces(1)),
                   computes(slopes.back()));
      Combine combine{};
      std::ranges::copy(tableau[n], combine.weights.values);
      tasks.kernel("combine", combine, reads(old(u)), reads(slopes),
                   computes(n < stages.size() ? stages[n] : u));
    }
  };
  Declared component([&](Tasks& tasks) { tasks.kernel("start", One{}, computes(u)); }, advance,
                     [&](Refinement& refinement) {
                       refinement.average(u);
                       if (is_declared) refinement.runge_kutta(u, stages, tableau);
                     });
  const Level base = level_of({4, 1, 1}, {2, 1, 1});
  Grid fine = base.grid();
  fine.cells.hi[0] *= 3;
  fine.spacing[0] /= 3;
  const RefinementRules rules{{{{3, 1, 1}, fine, {{{{3, 0, 0}, {9, 1, 1}}}}}}};
  const Model model(base, rules, component, {});
  Trial trial(model, refined(movable_rig(base, steps), rules.first_cover(), steps));
  trial.advance(steps, 1.0 / steps);
  double errors = 0;
  trial.visit_field("u@1", [&](Int3, int, double value) { errors += std::abs(value - 0.5); });
  return world().sum(errors);
}

TEST(LevelTransfers, LetRungeKuttaSchemesKeepTheirOrderUnderSubcycling) {
  const Tableau classic{{0.5}, {0, 0.5}, {0, 0, 1}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}};
  const auto order_of = [](const Tableau& tableau, bool is_declared) {
    return std::log2(error_of(tableau, 16, is_declared) / error_of(tableau, 32, is_declared));
  };
  EXPECT_GT(order_of({{1}, {0.5, 0.5}}, true), 1.9);
  EXPECT_GT(order_of({{1}, {0.25, 0.25}, {1.0 / 6, 1.0 / 6, 2.0 / 3}}, true), 2.85);
  EXPECT_GT(order_of(classic, true), 3.8);
  EXPECT_LT(order_of(classic, false), 1.5);
  EXPECT_TRUE(refuses<DeclarationError>([] { error_of({{0}, {0, 1}}, 1, true); },
                                        {"runge_kutta for 'u'", "Check the tableau"}));
}

}  // namespace
}  // namespace selvage::test::transfers
