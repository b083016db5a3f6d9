// The V-cycle over refined levels. A level is smoothed as a whole, with the coarser cells around it
// held fixed. It couples each fine cell to those on its own, which needs no means.
#include "solver/composite.hpp"
#include "solver/multigrid.hpp"

#include <algorithm>

namespace selvage::solver {
namespace {

/// What a cell's neighbours on its level add to its equation.
KOKKOS_INLINE_FUNCTION double pull_within(Point p, const In<Sides>& couplings, const In<double>& z,
                                          Int3 reach) {
  double sum = 0;
  SELVAGE_UNROLL
  for (int face = 0; face < 6; ++face) {
    const double coupling = couplings.component(p, face);
    const double next = z[p + outward(static_cast<Face>(face)) * reach[face / 2]];
    sum += coupling > 0 ? coupling * next : 0;
  }
  return sum;
}

struct SmoothLevel {
  Int3 reach;
  double weight;
  KOKKOS_FUNCTION void operator()(Point p, In<Sides> couplings, In<double> inverse, In<double> r,
                                  In<double> z, Out<double> next) const {
    next[p] = z[p] + weight * (inverse[p] * (r[p] + pull_within(p, couplings, z, reach)) - z[p]);
  }
};

struct DefectOfLevel {
  Int3 reach;
  KOKKOS_FUNCTION void operator()(Point p, In<Sides> couplings, In<double> inverse, In<double> r,
                                  In<double> z, Out<double> defect) const {
    const double own = inverse[p] > 0 ? z[p] / inverse[p] : 0;
    defect[p] = r[p] + pull_within(p, couplings, z, reach) - own;
  }
};

struct RestrictLevel {
  KOKKOS_FUNCTION void operator()(Point p, Box fine, In<Sides> couplings, In<double> z,
                                  In<double> defect, Out<Sides> means, Out<double> total) const {
    MeansAtEdge{}(p, fine, couplings, z, means);
    double sum = 0;
    for_each_index(fine, [&](Int3 cell) { sum += defect[cell]; });
    total[p] = sum;
  }
};

/// The smoothing of the finer level has changed the residual of the cells beside it too.
struct ResidualBelow {
  static constexpr HeavyKernel on_gpu{};

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> contacts, In<Sides> outer,
                                  In<Sides> means, In<double> fine_defect, In<double> r,
                                  Out<double> residual) const {
    const std::int32_t bits = contacts[p];
    double sum = has_bit(bits, covered_bit) ? fine_defect[p] : r[p];
    for (int face = 0; face < 6 && bits != 0; ++face) {
      if (!has_bit(bits, face)) continue;
      sum +=
          outer.component(across(p, face), face ^ 1) * means.component(across(p, face), face ^ 1);
    }
    residual[p] = sum;
  }
};

struct ProlongLevel {
  static constexpr HeavyKernel on_gpu{};
  Int3 ratio;

  KOKKOS_FUNCTION void operator()(Point p, In<Sides> couplings, In<double> coarse, In<double> r,
                                  InOut<double> z, Out<double> with_edges) const {
    const Int3 parent = coarse_index(p, ratio);
    z[p] += coarse[parent];
    double sum = r[p];
    SELVAGE_UNROLL
    for (int face = 0; face < 6; ++face) {
      const double coupling = couplings.component(p, face);
      if (coupling < 0) sum -= coupling * coarse[across(parent, face)];
    }
    with_edges[p] = sum;
  }
};

struct CopyLevel {
  KOKKOS_FUNCTION void operator()(Point p, In<double> from, Out<double> to) const {
    to[p] = from[p];
  }
};

}  // namespace

class CompositeMatrix::Cycle {
 public:
  Cycle(const CompositeMatrix& matrix, const std::string& name, const Preconditioner& on_level_0,
        const CellField<double>& r)
      : matrix_(matrix), name_(name + ".levels"), on_level_0_(on_level_0), r_(r) {}

  const CellField<double>& result() const { return result_; }

  void descend(int number, const CellField<double>& residual) const {
    CompositeLevel level = matrix_.levels_[number];
    Tasks& tasks = level.tasks;
    if (number == 0) {
      const CellField<double> solved = on_level_0_(residual);
      tasks.kernel(name_ + ": copy", CopyLevel{}, reads(solved), computes(result_));
      return;
    }
    // A larger ratio leaves more to the smoother.
    constexpr int most_sweeps = 8;
    const int sweeps =
        std::clamp(std::max({level.ratio[0], level.ratio[1], level.ratio[2]}), 2, most_sweeps);
    const std::vector<double> weights = chebyshev_weights(level, sweeps);
    tasks.kernel(name_ + ": smooth", SmoothFromZero{weights.front()}, reads(matrix_.level_inverse_),
                 reads(residual), computes(z(0)));
    for (int n = 1; n < sweeps; ++n) smooth(level, weights[n], residual, z(n - 1), z(n));

    descend(number - 1, restrict_to_coarser(number, residual, z(sweeps - 1)));

    const CellField<double> with_edges = work_field<double>(name_, "with_edges");
    tasks.kernel(name_ + ": prolong", ProlongLevel{level.ratio}, reads(matrix_.couplings_),
                 reads(coarser(result_, level.ratio), matrix_.levels_[number - 1].halo()),
                 reads(residual), modifies(z(sweeps - 1)), computes(with_edges));
    for (int n = 0; n < sweeps; ++n) {
      smooth(level, weights[n], with_edges, z(sweeps - 1 + n),
             n + 1 < sweeps ? z(sweeps + n) : result_);
    }
  }

 private:
  CellField<double> z(int version) const {
    return work_field<double>(name_, std::to_string(version));
  }

  void smooth(CompositeLevel& level, double weight, const CellField<double>& residual,
              const CellField<double>& from, const CellField<double>& to) const {
    level.tasks.kernel(name_ + ": smooth", SmoothLevel{level.reach, weight},
                       reads(matrix_.couplings_), reads(matrix_.level_inverse_), reads(residual),
                       within_level(reads(from, level.halo())), computes(to));
  }

  CellField<double> restrict_to_coarser(int number, const CellField<double>& residual,
                                        const CellField<double>& smoothed) const {
    CompositeLevel fine = matrix_.levels_[number];
    CompositeLevel coarse = matrix_.levels_[number - 1];
    const CellField<double> defect = work_field<double>(name_, "defect");
    CellField<double> below = work_field<double>(name_, "residual");
    fine.tasks.kernel(name_ + ": defect", DefectOfLevel{fine.reach}, reads(matrix_.couplings_),
                      reads(matrix_.level_inverse_), reads(residual),
                      within_level(reads(smoothed, fine.halo())), computes(defect));
    average_down(fine.tasks, RestrictLevel{}, reads(finer(matrix_.couplings_)),
                 reads(finer(smoothed)), reads(finer(defect)), computes(matrix_.means_),
                 computes(matrix_.fine_defect_));
    coarse.tasks.kernel(name_ + ": restrict", ResidualBelow{}, reads(matrix_.contacts_),
                        within_level(reads(matrix_.outer_couplings_, coarse.halo())),
                        within_level(reads(matrix_.means_, coarse.halo())),
                        reads(matrix_.fine_defect_), reads(r_), computes(below));
    return below;
  }

  const CompositeMatrix& matrix_;
  std::string name_;
  const Preconditioner& on_level_0_;
  const CellField<double>& r_;
  CellField<double> result_ = work_field<double>(name_, "z");
};

Preconditioner CompositeMatrix::cycle(const std::string& name, Preconditioner on_level_0) const {
  return [this, name, bottom = std::move(on_level_0)](const CellField<double>& r) {
    const Cycle cycle(*this, name, bottom, r);
    cycle.descend(static_cast<int>(levels_.size()) - 1, r);
    return cycle.result();
  };
}

}  // namespace selvage::solver
