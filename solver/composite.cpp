#include "solver/composite.hpp"

#include <cmath>

namespace selvage::solver {
namespace {

struct NumberLevel {
  std::int32_t level;
  KOKKOS_FUNCTION void operator()(Point p, Out<std::int32_t> number) const { number[p] = level; }
};

struct AssembleLevel {
  static constexpr HeavyKernel on_gpu{};
  Int3 reach;
  Int3 ratio;
  double volume;

  KOKKOS_FUNCTION void operator()(Point p, In<double> kx, In<double> ky, In<double> kz,
                                  In<double> a, In<std::int32_t> level, In<double> zero,
                                  In<double> one, Out<Sides> couplings, Out<double> excess,
                                  Out<double> wall_source, Out<double> inverse) const {
    double sinks = volume * a[p];
    double source = 0;
    double diagonal = 0;
    const auto couple = [&](int face, const In<double>& k) {
      const int axis = face / 2;
      const Int3 next = across(p, face);
      const double own =
          volume * k[face % 2 == 0 ? Int3{p} : next] * p.inverse_spacing_squared()[axis];
      double coupling = 0;
      if (level[next] < 0) {
        sinks += own * (1 - scale_of_wall(zero, one, next));
        source += own * zero[next];
      } else {
        coupling = level[next] == level[p] ? own * reach[axis] : -own * 2 / (1 + ratio[axis]);
      }
      couplings[p][face] = coupling;
      diagonal += std::abs(coupling);
    };
    for (int side = 0; side < 2; ++side) {
      couple(side, kx);
      couple(2 + side, ky);
      couple(4 + side, kz);
    }
    excess[p] = sinks;
    wall_source[p] = source;
    inverse[p] = diagonal + sinks > 0 ? 1 / (diagonal + sinks) : 0;
  }
};

struct ClearFromFiner {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> covered, Out<Sides> outer, Out<Sides> means,
                                  Out<double> defect) const {
    covered[p] = defect[p] = 0;
    outer[p] = means[p] = Sides{};
  }
};

struct SumOuterCouplings {
  KOKKOS_FUNCTION void operator()(Point p, Box fine, In<Sides> couplings, Out<double> covered,
                                  Out<Sides> outer) const {
    covered[p] = 1;
    for (int face = 0; face < 6; ++face) {
      double sum = 0;
      for_each_index(fine,
                     [&](Int3 cell) { sum -= std::fmin(couplings.component(cell, face), 0.0); });
      outer[p][face] = sum;
    }
  }
};

struct FindContacts {
  static constexpr HeavyKernel on_gpu{};
  Int3 reach;
  bool has_finer;

  KOKKOS_FUNCTION void operator()(Point p, In<Sides> couplings, In<double> excess,
                                  In<double> covered, In<Sides> outer, Out<std::int32_t> contacts,
                                  Out<double> inverse, double& largest_excess) const {
    if (has_finer && covered[p] != 0) {
      contacts[p] = 1 << covered_bit;
      inverse[p] = largest_excess = 0;
      return;
    }
    std::int32_t bits = 0;
    double diagonal = largest_excess = excess[p];
    for (int face = 0; face < 6; ++face) {
      const double coupling = couplings.component(p, face);
      const bool meets_finer = has_finer && reach[face / 2] == 1 && !std::signbit(coupling) &&
                               covered[across(p, face)] != 0;
      bits |= meets_finer ? 1 << face : 0;
      diagonal += meets_finer ? outer.component(across(p, face), face ^ 1) : std::abs(coupling);
    }
    contacts[p] = bits;
    inverse[p] = diagonal > 0 ? 1 / diagonal : 0;
  }
};

struct MultiplyLevel {
  static constexpr HeavyKernel on_gpu{};
  Int3 ratio;

  KOKKOS_FUNCTION void operator()(Point p, In<Sides> couplings, In<std::int32_t> contacts,
                                  In<double> excess, In<double> x, In<Sides> outer, In<Sides> means,
                                  In<Sides> coarse_means, In<double> coarse_x, Out<double> image,
                                  double& curvature) const {
    const std::int32_t bits = contacts[p];
    if (has_bit(bits, covered_bit)) {
      image[p] = 0;
      return;
    }
    const double own = x[p];
    double sum = excess[p] * own;
    SELVAGE_UNROLL
    for (int face = 0; face < 6; ++face) {
      const Int3 next = across(p, face);
      const double coupling = couplings.component(p, face);
      if (has_bit(bits, face)) {
        sum += outer.component(next, face ^ 1) * (own - means.component(next, face ^ 1));
      } else if (coupling > 0) {
        sum += coupling * (own - x[next]);
      } else if (coupling < 0) {
        const Int3 parent = coarse_index(p, ratio);
        sum -= coupling * (coarse_means.component(parent, face) - coarse_x[across(parent, face)]);
      }
    }
    image[p] = sum;
    curvature = sum * own;
  }
};

/// On the coarse faces at which the finer level ends.
struct GradientAtFiner {
  static constexpr HeavyKernel on_gpu{};
  int axis;
  double factor;  ///< Over the distance between the centres.

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> level, In<double> covered,
                                  In<Sides> means, In<double> u, InOut<double> gradient) const {
    const Int3 below = p - unit(axis);
    if (level[p] != level[below] || covered[p] == covered[below]) return;
    gradient[p] = factor * (covered[p] != 0 ? means.component(p, 2 * axis) - u[below]
                                            : u[p] - means.component(below, 2 * axis + 1));
  }
};

struct GradientAtCoarser {
  static constexpr HeavyKernel on_gpu{};
  int axis;
  Int3 ratio;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> level, In<double> coarse,
                                  InOut<double> gradient) const {
    const Int3 below = p - unit(axis);
    if (level[p] == level[below] || level[p] < 0 || level[below] < 0) return;
    gradient[p] = coarse[coarse_index(p, ratio)];
  }
};

}  // namespace

CompositeMatrix::CompositeMatrix(const std::vector<Tasks>& levels, const std::string& name,
                                 const Equation& equation)
    : name_(name), equation_(equation), rows_(name + ".composite") {
  const std::vector<GridLevel> grids = levels.front().levels();
  for (std::size_t level = 0; level < levels.size(); ++level) {
    MultigridLevel own = finest_level(levels[level], equation);
    own.ratio = Refinement(levels[level]).ratio();
    levels_.push_back({own, 1 / static_cast<double>(Box{{}, grids[level].ratio}.volume())});
  }
}

void CompositeMatrix::set_up() const {
  const Coefficients coefficients(name_, equation_);
  const auto& [k, a, inside, zero, one] = coefficients;
  const Halo around = halo::faces(1);
  for (int number = 0; number < std::ssize(levels_); ++number) {
    CompositeLevel level = levels_[number];
    Tasks& tasks = level.tasks;
    if (number > 0) coefficients.declare(tasks, name_, equation_);
    tasks.kernel(name_ + ": number", NumberLevel{number}, computes(level_number_));
    tasks.kernel(name_ + ": assemble", AssembleLevel{level.reach, level.ratio, level.volume},
                 reads(k.x, halo::faces(unit(0))), reads(k.y, halo::faces(unit(1))),
                 reads(k.z, halo::faces(unit(2))), reads(a), reads(level_number_, around),
                 within_level(reads(zero, around)), within_level(reads(one, around)),
                 computes(couplings_), computes(rows_.excess), computes(rows_.wall_source),
                 computes(level_inverse_));
    average_down(tasks, SumOuterCouplings{}, reads(finer(couplings_)), computes(covered_),
                 computes(outer_couplings_));
    if (!has_finer(number)) continue;
    tasks.kernel(name_ + ": clear", ClearFromFiner{}, computes(covered_),
                 computes(outer_couplings_), computes(means_), computes(fine_defect_));
  }
  for (int number = 0; number < std::ssize(levels_); ++number) {
    CompositeLevel level = levels_[number];
    const bool is_covered = has_finer(number);
    level.tasks.kernel(
        name_ + ": contacts", FindContacts{level.reach, is_covered}, reads(couplings_),
        reads(rows_.excess),
        is_covered ? within_level(reads(covered_, level.halo())) : reads(rows_.excess),
        is_covered ? within_level(reads(outer_couplings_, level.halo())) : reads(couplings_),
        computes(contacts_), computes(rows_.inverse), computes(rows_.largest_excess));
  }
}

void CompositeMatrix::find_means(const CellField<double>& x) const {
  for (CompositeLevel level : levels_) {
    average_down(level.tasks, MeansAtEdge{}, reads(finer(couplings_)), reads(finer(x)),
                 computes(means_));
  }
}

/// A level that lacks a neighbour binds its own fields in place of that one's, and never reads
/// them.
void CompositeMatrix::multiply(const CellField<double>& x, const CellField<double>& image,
                               const Sum<>& curvature) const {
  find_means(x);
  for (int number = 0; number < std::ssize(levels_); ++number) {
    CompositeLevel level = levels_[number];
    const auto from_finer = [&](const CellField<Sides>& field) {
      return has_finer(number) ? within_level(reads(field, level.halo())) : reads(couplings_);
    };
    level.tasks.kernel(
        name_ + ": multiply", MultiplyLevel{level.ratio}, reads(couplings_), reads(contacts_),
        reads(rows_.excess), within_level(reads(x, level.halo())), from_finer(outer_couplings_),
        from_finer(means_), number > 0 ? reads(coarser(means_, level.ratio)) : reads(couplings_),
        number > 0 ? reads(coarser(x, level.ratio), levels_[number - 1].halo()) : reads(x),
        computes(image), computes(curvature));
  }
}

template <Centring Faces>
void CompositeMatrix::correct_gradient(const Field<double, Faces>& gradient, double factor) const {
  const int axis = dot(stagger(Faces), Int3{0, 1, 2});
  const Halo beside = halo::faces(unit(axis));
  for (int number = 1; number < std::ssize(levels_); ++number) {
    CompositeLevel coarse = levels_[number - 1];
    CompositeLevel fine = levels_[number];
    if (coarse.reach[axis] == 0) continue;
    const double distance = 0.5 * (coarse.tasks.grid().spacing + fine.tasks.grid().spacing)[axis];
    coarse.tasks.kernel(name_ + ": flux", GradientAtFiner{axis, factor / distance},
                        reads(level_number_, beside), within_level(reads(covered_, beside)),
                        within_level(reads(means_, beside)),
                        within_level(reads(equation_.u, beside)), modifies(gradient));
    fine.tasks.kernel(name_ + ": flux", GradientAtCoarser{axis, fine.ratio},
                      reads(level_number_, beside), reads(coarser(gradient, fine.ratio)),
                      modifies(gradient));
  }
}

template void CompositeMatrix::correct_gradient(const XFaceField<double>&, double) const;
template void CompositeMatrix::correct_gradient(const YFaceField<double>&, double) const;
template void CompositeMatrix::correct_gradient(const ZFaceField<double>&, double) const;

}  // namespace selvage::solver
