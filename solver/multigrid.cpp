#include "solver/multigrid.hpp"

#include <cmath>
#include <numbers>

namespace selvage::solver {
namespace {

/// Before and after each correction. One more costs little on the coarse grids, and keeps the count
/// of iterations from growing with their number.
constexpr int finest_sweeps = 2;
constexpr int coarse_sweeps = 3;

KOKKOS_INLINE_FUNCTION double pull_on(const Stencil& stencil, Point p, const In<Vec3>& coupling,
                                      const In<double>& z) {
  return stencil.sum(p, coupling, [&](Int3 q) { return z[q]; });
}

struct Smooth {
  Stencil stencil;
  double weight;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<double> inverse, In<double> r,
                                  In<double> z, Out<double> next) const {
    next[p] = z[p] + weight * (inverse[p] * (r[p] + pull_on(stencil, p, coupling, z)) - z[p]);
  }
};

struct Defect {
  Stencil stencil;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<double> diagonal, In<double> r,
                                  In<double> z, Out<double> defect) const {
    defect[p] = r[p] - diagonal[p] * z[p] + pull_on(stencil, p, coupling, z);
  }
};

class Cycle {
 public:
  Cycle(const Matrix& matrix, std::string name, CellField<double> r)
      : matrix_(matrix), name_(std::move(name)), r_(std::move(r)) {}

  CellField<double> descend(std::span<MultigridLevel> hierarchy, int sweeps) const {
    MultigridLevel& level = hierarchy.front();
    Tasks& tasks = level.tasks;
    const bool is_last = hierarchy.size() == 1;
    const std::vector<double> weights =
        is_last ? std::vector{1.0} : chebyshev_weights(level, sweeps);
    int version = 0;
    tasks.kernel(name_ + ": smooth", SmoothFromZero{weights.front()}, reads(matrix_.inverse),
                 reads(r_), computes(z(version)));
    if (is_last) return z(version);
    for (const double weight : std::span(weights).subspan(1)) smooth(level, weight, version++);

    const CellField<double> defect = work_field<double>(name_, "defect");
    tasks.kernel(name_ + ": defect", Defect{{level.reach}},
                 reads(matrix_.coupling, level.halo_above()), reads(matrix_.diagonal), reads(r_),
                 reads(z(version), level.halo()), computes(defect));
    hierarchy[1].tasks.kernel(name_ + ": restrict", Restrict{level.ratio, tasks.grid().cells.hi},
                              reads(finer(defect)), computes(r_));
    const CellField<double> correction = descend(hierarchy.subspan(1), coarse_sweeps);
    tasks.kernel(name_ + ": prolong", Prolong{level.ratio - Int3::filled(1)},
                 reads(coarser(correction, level.ratio)), modifies(z(version)));

    for (const double weight : weights) smooth(level, weight, version++);
    return z(version);
  }

 private:
  CellField<double> z(int version) const {
    return work_field<double>(name_, std::to_string(version));
  }

  void smooth(MultigridLevel& level, double weight, int version) const {
    level.tasks.kernel(name_ + ": smooth", Smooth{{level.reach}, weight},
                       reads(matrix_.coupling, level.halo_above()), reads(matrix_.inverse),
                       reads(r_), reads(z(version), level.halo()), computes(z(version + 1)));
  }

  const Matrix& matrix_;
  std::string name_;
  CellField<double> r_;
};

}  // namespace

std::vector<double> chebyshev_weights(const MultigridLevel& level, int sweeps) {
  const double highest = 2;
  const double lowest = 1.0 / std::max(level.ratio[0] + level.ratio[1] + level.ratio[2] - 3, 1);
  std::vector<double> weights;
  weights.reserve(sweeps);
  for (int n = 0; n < sweeps; ++n) {
    const double angle = std::numbers::pi * (n + 0.5) / sweeps;
    weights.push_back(2 / (highest + lowest + (highest - lowest) * std::cos(angle)));
  }
  return weights;
}

CellField<double> v_cycle(std::span<MultigridLevel> hierarchy, const Matrix& matrix,
                          const std::string& name, const CellField<double>& r) {
  return Cycle(matrix, name, r).descend(hierarchy, finest_sweeps);
}

}  // namespace selvage::solver
