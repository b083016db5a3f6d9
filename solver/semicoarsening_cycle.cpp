// The V-cycle of the semicoarsening multigrid.
#include "solver/semicoarsening.hpp"

namespace selvage::solver {
namespace {

struct SplitSlabs {
  Int3 step;
  int slabs;

  KOKKOS_FUNCTION void operator()(Point p, In<double> r, InOut<double> even,
                                  InOut<double> odd) const {
    const Int3 first{p[0] << step[0], p[1] << step[1], p[2] << step[2]};
    const double second = r[first + step];
    even[p] = r[first];
    odd[p] = dot(first, step) + 1 < slabs ? second : 0;
  }
};

struct MergeSlabs {
  Int3 step;

  KOKKOS_FUNCTION void operator()(Point p, In<double> even, In<double> odd, InOut<double> x) const {
    const Int3 pair{p[0] >> step[0], p[1] >> step[1], p[2] >> step[2]};
    const double first = even[pair];
    const double second = odd[pair];
    x[p] = (dot(p, step) & 1) == 0 ? first : second;
  }
};

/// Where a cell finds its two neighbours of the other parity. One has the same index.
struct Neighbours {
  Int3 other;
  Int3 link_to_other;

  KOKKOS_FUNCTION double pull(Point p, const In<Links>& links, const In<double>& x) const {
    return links.component(p, 1) * x[p] + links.component(p + link_to_other, 0) * x[p + other];
  }
  Halo of_links() const { return {{}, link_to_other}; }
  Halo of_values() const { return {link_to_other - other, link_to_other}; }
};

Neighbours neighbours_of(bool is_odd, Int3 step) {
  return is_odd ? Neighbours{step, step} : Neighbours{-step, {}};
}

struct AddNeighbours {
  Neighbours neighbours;
  double share_of_r;

  KOKKOS_FUNCTION void operator()(Point p, In<Links> links, In<double> r, In<double> others,
                                  InOut<double> sum) const {
    sum[p] = share_of_r * r[p] + neighbours.pull(p, links, others);
  }
};

struct PlaneDefect {
  Neighbours neighbours;
  Int3 steps[2];

  KOKKOS_FUNCTION void operator()(Point p, In<Row<2>> rows, In<Links> links, In<double> r,
                                  In<double> x, In<double> others, InOut<double> defect) const {
    const double own = x[p];
    const auto outflow = [&](int n) {
      return rows.component(p, n) * (own - x[p - steps[n]]) +
             rows.component(p + steps[n], n) * (own - x[p + steps[n]]);
    };
    defect[p] = r[p] + (neighbours.pull(p, links, others) - rows.component(p, 2) * own) -
                (outflow(0) + outflow(1));
  }
};

struct RestrictSlabs {
  Int3 step;

  KOKKOS_FUNCTION void operator()(Point p, In<Interpolation> weights, In<double> even,
                                  In<double> odd, InOut<double> r) const {
    r[p] =
        even[p] + weights.component(p, 0) * odd[p] + weights.component(p - step, 1) * odd[p - step];
  }
};

struct ProlongSlabs {
  Int3 step;
  bool adds;  ///< Otherwise it overwrites.

  KOKKOS_FUNCTION void operator()(Point p, In<Interpolation> weights, In<double> coarse,
                                  InOut<double> even, InOut<double> odd) const {
    const double between =
        weights.component(p, 0) * coarse[p] + weights.component(p, 1) * coarse[p + step];
    even[p] = adds ? even[p] + coarse[p] : coarse[p];
    odd[p] = adds ? odd[p] + between : between;
  }
};

}  // namespace

template <int Axes>
void Semicoarsening<Axes>::descend(std::size_t depth, const std::string& name,
                                   const CellField<double>& r, const CellField<double>& x,
                                   Smoothing smoothing) const {
  if (depth == levels_.size()) {
    solve_slabs(last_slab_.front(), name, r, x, smoothing);
    return;
  }
  const Level& level = levels_[depth];
  Tasks fine = level.fine;
  Tasks tasks = level.coarse;
  tasks.kernel(name + ": split", SplitSlabs{unit(axis()), fine.grid().cells.hi[axis()]},
               reads(finer(r)), modifies(level.even.r), modifies(level.odd.r));
  if (smoothing == Smoothing::after) {
    restrict_unsmoothed(level, name);
  } else {
    smooth_before(level, name);
  }
  // Exact slabs depend only on their neighbours, so the odd ones need no interpolation.
  const bool needs_only_even = has_exact_slabs && smoothing == Smoothing::after;
  descend(depth + 1, name, level.coarse_r, needs_only_even ? level.even.x : level.coarse_x,
          smoothing);
  if (!needs_only_even) correct(level, name, smoothing);
  if (smoothing != Smoothing::before) smooth_after(level, name);
  const Int3 ratio = ratio_along(axis(), 2);
  fine.kernel(name + ": merge", MergeSlabs{unit(axis())}, reads(coarser(level.even.x, ratio)),
              reads(coarser(level.odd.x, ratio)), modifies(x));
}

/// Solves the even slabs and then the odd ones, from zero, and restricts what is left.
template <int Axes>
void Semicoarsening<Axes>::smooth_before(const Level& level, const std::string& name) const {
  solve_slabs(level.even.solver, name, level.even.r, level.even.x, Smoothing::before);
  solve_given_neighbours(level, level.odd, name);
  if constexpr (has_exact_slabs) {
    add_neighbours(level, level.even, name, 0, level.coarse_r);
  } else {
    find_defect(level, level.even, name, level.defect);
    find_defect(level, level.odd, name, level.change);
    restrict_from(level, name, level.defect, level.change);
  }
}

template <int Axes>
void Semicoarsening<Axes>::smooth_after(const Level& level, const std::string& name) const {
  for (const Slabs* slabs : {&level.odd, &level.even}) {
    if constexpr (has_exact_slabs) {
      solve_given_neighbours(level, *slabs, name);
    } else {
      find_defect(level, *slabs, name, level.defect);
      solve_slabs(slabs->solver, name, level.defect, level.change, Smoothing::after);
      Tasks(level.coarse)
          .kernel(name + ": smooth", AddChange{}, reads(level.change), modifies(slabs->x));
    }
  }
}

/// The transpose of the interpolation in `correct`.
template <int Axes>
void Semicoarsening<Axes>::restrict_unsmoothed(const Level& level, const std::string& name) const {
  if (by_flux_ > 0) {
    solve_slabs(level.odd.solver, name, level.odd.r, level.odd.x, Smoothing::after);
    add_neighbours(level, level.even, name, 1, level.coarse_r);
  } else {
    restrict_from(level, name, level.even.r, level.odd.r);
  }
}

/// Couplings that follow the flux leave a cell free of the odd cell beside it, so the weights would
/// give that a wrong value. The odd slabs are then solved again, here or by the smoother.
template <int Axes>
void Semicoarsening<Axes>::correct(const Level& level, const std::string& name,
                                   Smoothing smoothing) const {
  Tasks tasks = level.coarse;
  if (by_flux_ > 0) {
    tasks.kernel(name + ": prolong", AddChange{}, reads(level.coarse_x), modifies(level.even.x));
    if (smoothing == Smoothing::before) solve_given_neighbours(level, level.odd, name);
  } else {
    const Int3 step = step_along(axis(), tasks);
    tasks.kernel(name + ": prolong", ProlongSlabs{step, smoothing != Smoothing::after},
                 reads(level.weights), reads(level.coarse_x, Halo{{}, step}),
                 modifies(level.even.x), modifies(level.odd.x));
  }
}

template <int Axes>
void Semicoarsening<Axes>::solve_given_neighbours(const Level& level, const Slabs& slabs,
                                                  const std::string& name) const {
  add_neighbours(level, slabs, name, 1, level.defect);
  solve_slabs(slabs.solver, name, level.defect, slabs.x, Smoothing::before);
}

template <int Axes>
void Semicoarsening<Axes>::add_neighbours(const Level& level, const Slabs& slabs,
                                          const std::string& name, double share_of_r,
                                          const CellField<double>& sum) const {
  Tasks tasks = level.coarse;
  const Neighbours neighbours = neighbours_of(slabs.is_odd, step_along(axis(), tasks));
  tasks.kernel(name + ": right side", AddNeighbours{neighbours, share_of_r},
               reads(level.links, neighbours.of_links()), reads(slabs.r),
               reads(slabs.is_odd ? level.even.x : level.odd.x, neighbours.of_values()),
               modifies(sum));
}

template <int Axes>
void Semicoarsening<Axes>::find_defect(const Level& level, const Slabs& slabs,
                                       const std::string& name,
                                       const CellField<double>& defect) const {
  Tasks tasks = level.coarse;
  const Neighbours neighbours = neighbours_of(slabs.is_odd, step_along(axis(), tasks));
  const PlaneDefect kernel{neighbours, {step_along(axes_[0], tasks), step_along(axes_[1], tasks)}};
  const Int3 within = kernel.steps[0] + kernel.steps[1];
  tasks.kernel(name + ": defect", kernel, reads(slabs.matrix, Halo{{}, within}),
               reads(level.links, neighbours.of_links()), reads(slabs.r),
               reads(slabs.x, halo::faces(within)),
               reads(slabs.is_odd ? level.even.x : level.odd.x, neighbours.of_values()),
               modifies(defect));
}

template <int Axes>
void Semicoarsening<Axes>::restrict_from(const Level& level, const std::string& name,
                                         const CellField<double>& even,
                                         const CellField<double>& odd) const {
  Tasks tasks = level.coarse;
  const Int3 step = step_along(axis(), tasks);
  tasks.kernel(name + ": restrict", RestrictSlabs{step}, reads(level.weights, Halo{step, {}}),
               reads(even), reads(odd, Halo{step, {}}), modifies(level.coarse_r));
}

template void Semicoarsening<2>::descend(std::size_t, const std::string&, const CellField<double>&,
                                         const CellField<double>&, Smoothing) const;
template void Semicoarsening<3>::descend(std::size_t, const std::string&, const CellField<double>&,
                                         const CellField<double>&, Smoothing) const;

}  // namespace selvage::solver
