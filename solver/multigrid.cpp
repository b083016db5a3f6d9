#include "solver/multigrid.hpp"

#include <cmath>
#include <numbers>

namespace selvage::solver {
namespace {

/// Before and after each correction. One more costs little on the coarse grids, and keeps the count
/// of iterations from growing with their number.
constexpr int finest_sweeps = 2;
constexpr int coarse_sweeps = 3;

/// One sweep of weighted Jacobi.
template <class Neighbours>
struct Smooth {
  Neighbours stencil;
  Box uniform;
  double weight;

  template <class Values>
  KOKKOS_FUNCTION double after(Point p, const CellRow& row, const In<Vec3>& coupling,
                               const In<double>& inverse, const In<double>& r,
                               const Values& z) const {
    const double pull = stencil.sum(p, row.couplings(coupling), z);
    return z(p) + weight * (row.inverse(inverse, p) * (r[p] + pull) - z(p));
  }
  KOKKOS_FUNCTION void operator()(Point p, const TypicalRow& typical, In<Vec3> coupling,
                                  In<double> inverse, In<double> r, In<double> z,
                                  Out<double> next) const {
    next[p] = after(p, {uniform, typical, p}, coupling, inverse, r, [&](Int3 q) { return z[q]; });
  }
};

template <class Neighbours>
struct SmoothTwiceFromZero {
  double first_weight;
  Smooth<Neighbours> second;
  KOKKOS_FUNCTION void operator()(Point p, const TypicalRow& typical, In<Vec3> coupling,
                                  In<double> inverse, In<double> r, Out<double> z) const {
    const CellRow row(second.uniform, typical, p);
    z[p] = second.after(p, row, coupling, inverse, r,
                        [&](Int3 q) { return first_weight * row.inverse(inverse, q) * r[q]; });
  }
};

template <class Neighbours>
struct SmoothAndDot {
  Smooth<Neighbours> smooth;
  KOKKOS_FUNCTION void operator()(Point p, const TypicalRow& typical, In<Vec3> coupling,
                                  In<double> inverse, In<double> r, In<double> z, Out<double> next,
                                  double& sum) const {
    const double value = smooth.after(p, {smooth.uniform, typical, p}, coupling, inverse, r,
                                      [&](Int3 q) { return z[q]; });
    sum = r[p] * value;
    next[p] = value;
  }
};

template <class Neighbours>
struct Defect {
  Neighbours stencil;
  Box uniform;
  KOKKOS_FUNCTION void operator()(Point p, const TypicalRow& typical, In<Vec3> coupling,
                                  In<double> diagonal, In<double> r, In<double> z,
                                  Out<double> defect) const {
    const CellRow row(uniform, typical, p);
    defect[p] = r[p] - row.diagonal(diagonal, p) * z[p] +
                stencil.sum(p, row.couplings(coupling), [&](Int3 q) { return z[q]; });
  }
};

class Cycle {
 public:
  Cycle(const Matrix& matrix, std::string name, CellField<double> r)
      : matrix_(matrix), name_(std::move(name)), r_(std::move(r)) {}

  CellField<double> descend(std::span<MultigridLevel> hierarchy, int sweeps,
                            const Sum<>* rz) const {
    MultigridLevel& level = hierarchy.front();
    Tasks& tasks = level.tasks;
    if (hierarchy.size() == 1) {
      tasks.kernel(name_ + ": smooth", SmoothFromZero{1}, reads(matrix_.inverse), reads(r_),
                   computes(z(0)));
      if (rz != nullptr)
        tasks.kernel(name_ + ": dot", Dot{}, reads(r_), reads(z(0)), computes(*rz));
      return z(0);
    }
    with_stencil(level, [&](auto stencil) { smooth_and_correct(hierarchy, stencil, sweeps, rz); });
    return z(2 * sweeps - 1);
  }

 private:
  template <class Neighbours>
  void smooth_and_correct(std::span<MultigridLevel> hierarchy, Neighbours stencil, int sweeps,
                          const Sum<>* rz) const {
    MultigridLevel& level = hierarchy.front();
    Tasks& tasks = level.tasks;
    const std::vector<double> weights = chebyshev_weights(level, sweeps);
    const auto typical = reads(matrix_.typical_row(level));
    const auto coupling = reads(matrix_.coupling, level.halo_above());
    const auto sweep = [&](double weight) {
      return Smooth<Neighbours>{stencil, level.uniform, weight};
    };
    int version = 1;
    const auto smooth = [&](const auto& kernel, const auto&... further) {
      tasks.kernel(name_ + ": smooth", kernel, typical, coupling, reads(matrix_.inverse), reads(r_),
                   reads(z(version), level.halo()), computes(z(version + 1)), further...);
      ++version;
    };
    tasks.kernel(name_ + ": smooth", SmoothTwiceFromZero<Neighbours>{weights[0], sweep(weights[1])},
                 typical, coupling, reads(matrix_.inverse, level.halo()), reads(r_, level.halo()),
                 computes(z(version)));
    for (const double weight : std::span(weights).subspan(2)) smooth(sweep(weight));

    const CellField<double> defect = work_field<double>(name_, "defect");
    tasks.kernel(name_ + ": defect", Defect<Neighbours>{stencil, level.uniform}, typical, coupling,
                 reads(matrix_.diagonal), reads(r_), reads(z(version), level.halo()),
                 computes(defect));
    hierarchy[1].tasks.kernel(name_ + ": restrict", Restrict{level.ratio, tasks.grid().cells.hi},
                              reads(finer(defect)), computes(r_));
    const CellField<double> correction = descend(hierarchy.subspan(1), coarse_sweeps, nullptr);
    tasks.kernel(name_ + ": prolong", Prolong{level.ratio - Int3::filled(1)},
                 reads(coarser(correction, level.ratio)), modifies(z(version)));

    for (const double weight : std::span(weights).first(sweeps - 1)) smooth(sweep(weight));
    if (rz != nullptr) {
      smooth(SmoothAndDot<Neighbours>{sweep(weights.back())}, computes(*rz));
    } else {
      smooth(sweep(weights.back()));
    }
  }

  CellField<double> z(int version) const {
    return work_field<double>(name_, std::to_string(version));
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
                          const std::string& name, const CellField<double>& r, const Sum<>* rz) {
  return Cycle(matrix, name, r).descend(hierarchy, finest_sweeps, rz);
}

}  // namespace selvage::solver
