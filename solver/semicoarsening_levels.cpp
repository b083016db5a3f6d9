// The matrices and the interpolation of the semicoarsening multigrid.
#include "solver/semicoarsening.hpp"

namespace selvage::solver {
namespace {

/// The excess of the even and of the odd cell without their links, and 1 within the domain.
using Excesses = Vec<double, 3>;

/// With an odd number of slabs, the last odd one is made up. It has no equation of its own, and
/// lies halfway along the coupling across a periodic side, which leaves the solution as it is.
template <int Axes>
struct SplitMatrix {
  Int3 step;
  int slabs;

  KOKKOS_FUNCTION void operator()(Point p, In<Row<Axes>> rows, InOut<Row<Axes - 1>> even,
                                  InOut<Row<Axes - 1>> odd, Out<Links> links,
                                  InOut<Excesses> excesses) const {
    const int index = dot(p, step);
    const Int3 first = p + step * index;
    const Int3 second = first + step;
    const bool has_odd = 2 * index + 1 < slabs;
    for (int n = 0; n + 1 < Axes; ++n) {
      even[p][n] = rows.component(first, n);
      odd[p][n] = has_odd ? rows.component(second, n) : 0;
    }
    const double below = rows.component(first, Axes - 1) * (index == 0 && slabs % 2 == 1 ? 2 : 1);
    const double above = rows.component(second, Axes - 1) * (has_odd ? 1 : 2);
    const double of_even = rows.component(first, Axes);
    const double of_odd = has_odd ? rows.component(second, Axes) : 0;
    even[p][Axes - 1] = of_even + below + above;
    odd[p][Axes - 1] = of_odd + above;
    links[p] = Links{below, above};
    excesses[p] = Excesses{of_even, of_odd, 1};
  }
};

/// Completes the diagonal of the odd slabs. Their responses to the three parts of its excess, as
/// right sides, are their values if the slab below, the slab above or the sinks were at 1.
template <int Axes>
struct LinkOddSlabs {
  Int3 step;

  KOKKOS_FUNCTION void operator()(Point p, In<Links> links, In<Excesses> excesses,
                                  InOut<Row<Axes - 1>> odd, InOut<double> below,
                                  InOut<double> above, InOut<double> sink) const {
    const double upwards = links.component(p + step, 0);
    odd[p][Axes - 1] += upwards;
    below[p] = links.component(p, 1);
    above[p] = upwards;
    sink[p] = excesses.component(p, 1);
  }
};

/// The three responses add up to 1, but planes are solved only roughly.
struct Normalise {
  Int3 step;

  KOKKOS_FUNCTION void operator()(Point p, In<Excesses> excesses, In<double> below,
                                  In<double> above, InOut<double> sink,
                                  Out<Interpolation> weights) const {
    const auto clamped = [](double response) { return response > 1e-30 ? response : 0; };
    const double lower = clamped(below[p]);
    const double upper = clamped(above[p]);
    const double lost = clamped(sink[p]);
    const double scale = inverse_of_pivot(lower + upper + lost);
    // On a grid of several boxes, the cell above may be missing although its slab is not.
    const double has_upper = excesses.component(p + step, 2);
    weights[p] =
        Interpolation{(lower + upper * (1 - has_upper)) * scale, upper * has_upper * scale};
    sink[p] = lost * scale;
  }
};

/// Approximates the elimination of the odd slabs by a stencil that is no wider than theirs. The
/// sums of its rows and the total coupling between two slabs are exact. The couplings within an odd
/// slab go to its two neighbours, by their weights.
template <int Axes>
struct CoarsenSlabs {
  Int3 steps[Axes];

  KOKKOS_FUNCTION void operator()(Point p, In<Row<Axes - 1>> even, In<Row<Axes - 1>> odd,
                                  In<Links> links, In<Excesses> excesses, In<Interpolation> weights,
                                  In<double> sink, InOut<Row<Axes>> rows) const {
    const Int3 below = p - steps[Axes - 1];
    SELVAGE_UNROLL
    for (int n = 0; n + 1 < Axes; ++n) {
      const auto share = [&](Int3 cell, int side) {
        return odd.component(cell, n) * 0.5 *
               (weights.component(cell, side) + weights.component(cell - steps[n], side));
      };
      rows[p][n] = (even.component(p, n) + share(p, 0) + share(below, 1)) *
                   excesses.component(p - steps[n], 2);
    }
    const double across = 0.5 * (links.component(below, 1) * weights.component(below, 1) +
                                 links.component(p, 0) * weights.component(below, 0));
    rows[p][Axes - 1] = across * dot(steps[Axes - 1], steps[Axes - 1]);
    rows[p][Axes] = excesses.component(p, 0) + links.component(p, 1) * sink[p] +
                    links.component(p, 0) * sink[below];
  }
};

/// The right sides for the first moments of an odd line's two responses. A response sums parts that
/// come from many cells of a neighbour, and its moment weighs each by its offset along the line.
struct MomentSources {
  Int3 along;

  KOKKOS_FUNCTION void operator()(Point p, In<Row<1>> odd, In<double> below, In<double> above,
                                  InOut<double> of_below, InOut<double> of_above) const {
    const auto source = [&](const In<double>& response) {
      return odd.component(p + along, 0) * response[p + along] -
             odd.component(p, 0) * response[p - along];
    };
    of_below[p] = source(below);
    of_above[p] = source(above);
  }
};

/// For a face within an odd line: the couplings that the lines below and above get from it, and the
/// flux between those two that thereby moves on from one column to the next.
using Routes = Vec<double, 3>;

/// Takes a part between 0 and 1 nearly to the closer end, by raising its odds to the eighth power.
/// A step would let rounding choose between equals.
KOKKOS_INLINE_FUNCTION double sharpened(double part) {
  double rest = 1 - part;
  for (int n = 0; n < 3; ++n) {
    part *= part;
    rest *= rest;
  }
  return part / (part + rest);
}

/// Eliminating an odd line couples all cells of its two neighbours in pairs. Each pair becomes a
/// path in the 5-point stencil, whose faces get the pair's coupling times its length. The sum over
/// the pairs that pass a face is a Wronskian of the responses and their moments. It vanishes in a
/// dead end. Pairs from one neighbour to the other take the one that conducts better already.
struct RouteCouplings {
  Int3 along;
  Int3 step;

  KOKKOS_FUNCTION void operator()(Point p, In<Row<1>> even, In<Row<1>> odd, In<Links> links,
                                  In<Excesses> excesses, In<double> below, In<double> above,
                                  In<double> moment_below, In<double> moment_above,
                                  Out<Routes> routes) const {
    const Int3 q = p - along;
    const double coupling = odd.component(p, 0);
    const auto pairs = [&](const In<double>& from, const In<double>& to, const In<double>& moment) {
      return coupling * (from[q] * (to[p] + moment[p]) - from[p] * moment[q]);
    };
    double lower = std::max(0.0, pairs(below, below, moment_below));
    double upper = std::max(0.0, pairs(above, above, moment_above));
    // Doubled, since these paths also have the coupling between the lines in series.
    double across =
        2 * std::max(0.0, pairs(below, above, moment_above) + pairs(above, below, moment_below));

    // Long pairs would make a weak face next to strong ones stiffer than it was.
    const double most = coupling * 0.5 * (below[q] + below[p] + above[q] + above[p]);
    const double scale = std::min(1.0, most * inverse_of_pivot(lower + upper + across));
    lower *= scale;
    upper *= scale;
    across *= scale;

    // Between two closed faces, the last term divides the pairs equally.
    const auto conductance = [&](Int3 cell, int link) {
      const double detour =
          std::min<double>(links.component(cell, link), links.component(cell - along, link));
      return even.component(cell, 0) + detour + 0.003 * across;
    };
    const double of_lower = conductance(p, 1) + lower;
    const double part = of_lower * inverse_of_pivot(of_lower + conductance(p + step, 0) + upper);
    // On a grid of several boxes, the face above may be missing.
    const bool has_upper = excesses.component(p + step, 2) * excesses.component(q + step, 2) > 0;
    const double share = has_upper ? sharpened(part) : 1;
    const double flux = coupling * (below[q] * above[p] - above[q] * below[p]);
    routes[p] = Routes{lower + share * across + (has_upper ? 0 : upper),
                       has_upper ? upper + (1 - share) * across : 0, (share - 0.5) * flux};
  }
};

/// Blends the routes into the couplings of `CoarsenSlabs`, which sends half of the flux along each
/// line. Those that it left at zero lead nowhere.
struct BlendRoutes {
  Int3 along;
  Int3 step;
  double by_flux;

  KOKKOS_FUNCTION void operator()(Point p, In<Row<1>> even, In<Routes> routes,
                                  InOut<Row<2>> rows) const {
    const auto blend = [&](double by_weights, double routed) {
      return by_weights > 0 ? (1 - by_flux) * by_weights + by_flux * routed : 0;
    };
    const Int3 below = p - step;
    const double within = rows[p][0];
    const double between = rows[p][1];
    const double gain = routes.component(below, 2) - routes.component(below + along, 2);
    rows[p][0] =
        blend(within, even.component(p, 0) + routes.component(p, 0) + routes.component(below, 1));
    rows[p][1] = blend(between, std::abs(between + gain));
  }
};

template <int Axes>
struct DropAxis {
  KOKKOS_FUNCTION void operator()(Point p, In<Row<Axes>> rows, InOut<Row<Axes - 1>> slab) const {
    for (int n = 0; n + 1 < Axes; ++n) slab[p][n] = rows.component(p, n);
    slab[p][Axes - 1] = rows.component(p, Axes);
  }
};

/// The planes and their lines share grids, but not fields.
template <int Axes>
std::string role(const char* name) {
  return name + std::to_string(Axes);
}

}  // namespace

template <int Axes>
Semicoarsening<Axes>::Semicoarsening(Workspace& workspace, const Tasks& tasks, Int3 axes,
                                     const CellField<Row<Axes>>& matrix, double by_flux)
    : axes_(axes), by_flux_(by_flux) {
  Tasks level = tasks;
  CellField<Row<Axes>> rows = matrix;
  while (level.grid().cells.extent()[axis()] > 1) {
    rows = add_level(workspace, level, rows);
    if (by_flux > 0) follow_flux(workspace, levels_.back(), rows);
    level = levels_.back().coarse;
  }
  const auto slab = workspace.shared<Row<Axes - 1>>(level, role<Axes>("slab"));
  level.kernel(workspace.owner() + ": coarsen", DropAxis<Axes>{}, reads(rows), modifies(slab));
  last_slab_.push_back(slab_solver(workspace, level, slab));
}

template <int Axes>
CellField<Row<Axes>> Semicoarsening<Axes>::add_level(Workspace& workspace, const Tasks& fine,
                                                     const CellField<Row<Axes>>& matrix) {
  const std::string& name = workspace.owner();
  Tasks tasks = fine.coarsened(ratio_along(axis(), 2));
  const Int3 step = step_along(axis(), tasks);
  const auto scalar = [&](const char* its) {
    return workspace.shared<double>(tasks, role<Axes>(its));
  };
  const auto even = workspace.shared<Row<Axes - 1>>(tasks, role<Axes>("even"));
  const auto odd = workspace.shared<Row<Axes - 1>>(tasks, role<Axes>("odd"));
  const auto excesses = workspace.shared<Excesses>(tasks, role<Axes>("excesses"));
  const auto links = workspace.own<Links>("links");
  const CellField<double> even_r = scalar("even_r");
  const CellField<double> odd_r = scalar("odd_r");
  const CellField<double> defect = scalar("defect");
  tasks.kernel(name + ": split", SplitMatrix<Axes>{unit(axis()), fine.grid().cells.hi[axis()]},
               reads(finer(matrix)), modifies(even), modifies(odd), computes(links),
               modifies(excesses));
  tasks.kernel(name + ": link", LinkOddSlabs<Axes>{step}, reads(links, Halo{{}, step}),
               reads(excesses), modifies(odd), modifies(even_r), modifies(odd_r), modifies(defect));

  const Level& level = levels_.emplace_back(
      Level{fine, tasks, links, workspace.own<Interpolation>("weights"),
            Slabs{false, even, slab_solver(workspace, tasks, even), even_r, scalar("even_x")},
            Slabs{true, odd, slab_solver(workspace, tasks, odd), odd_r, scalar("odd_x")}, defect,
            scalar(has_exact_slabs ? "defect" : "change"), scalar("coarse_r"), scalar("coarse_x")});

  const CellField<double>& sink = level.coarse_x;
  solve_slabs(level.odd.solver, name, even_r, level.even.x, Smoothing::after);
  solve_slabs(level.odd.solver, name, odd_r, level.odd.x, Smoothing::after);
  solve_slabs(level.odd.solver, name, defect, sink, Smoothing::after);
  tasks.kernel(name + ": weigh", Normalise{step}, reads(excesses, Halo{{}, step}),
               reads(level.even.x), reads(level.odd.x), modifies(sink), computes(level.weights));

  CoarsenSlabs<Axes> coarsen{};
  Int3 within{};
  for (int n = 0; n < Axes; ++n) {
    coarsen.steps[n] = step_along(axes_[n], tasks);
    if (n + 1 < Axes) within += coarsen.steps[n];
  }
  CellField<Row<Axes>> rows = workspace.shared<Row<Axes>>(tasks, role<Axes>("rows"));
  const Halo below{step, {}};
  tasks.kernel(name + ": coarsen", coarsen, reads(even), reads(odd, below), reads(links, below),
               reads(excesses, Halo{within, {}}),
               reads(level.weights, Halo{within + step, {}, true}), reads(sink, below),
               modifies(rows));
  return rows;
}

/// Follows `add_level`, which leaves the responses of the odd lines in the two fields x.
template <int Axes>
void Semicoarsening<Axes>::follow_flux([[maybe_unused]] Workspace& workspace,
                                       [[maybe_unused]] const Level& level,
                                       [[maybe_unused]] const CellField<Row<Axes>>& rows) const {
  if constexpr (has_exact_slabs) {
    const std::string name = workspace.owner() + ": route";
    Tasks tasks = level.coarse;
    const Int3 along = step_along(axes_[0], tasks);
    const Int3 step = step_along(axis(), tasks);
    const CellField<double>& below = level.even.x;
    const CellField<double>& above = level.odd.x;
    const CellField<double>& moment_below = level.coarse_r;
    const CellField<double>& moment_above = level.coarse_x;
    tasks.kernel(name, MomentSources{along}, reads(level.odd.matrix, Halo{{}, along}),
                 reads(below, halo::faces(along)), reads(above, halo::faces(along)),
                 modifies(level.even.r), modifies(level.odd.r));
    level.odd.solver.solve(workspace.owner(), level.even.r, moment_below);
    level.odd.solver.solve(workspace.owner(), level.odd.r, moment_above);

    const auto excesses = workspace.shared<Excesses>(tasks, role<Axes>("excesses"));
    const auto routes = workspace.own<Routes>("routes");
    const Halo face{along, {}};
    const Halo faces{along, step, true};
    tasks.kernel(name, RouteCouplings{along, step}, reads(level.even.matrix, Halo{{}, step}),
                 reads(level.odd.matrix), reads(level.links, faces), reads(excesses, faces),
                 reads(below, face), reads(above, face), reads(moment_below, face),
                 reads(moment_above, face), computes(routes));
    tasks.kernel(name, BlendRoutes{along, step, by_flux_}, reads(level.even.matrix),
                 reads(routes, Halo{step, along, true}), modifies(rows));
  }
}

template Semicoarsening<2>::Semicoarsening(Workspace&, const Tasks&, Int3, const CellField<Row<2>>&,
                                           double);
template Semicoarsening<3>::Semicoarsening(Workspace&, const Tasks&, Int3, const CellField<Row<3>>&,
                                           double);

}  // namespace selvage::solver
