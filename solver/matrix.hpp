// The matrix, on every grid: (A u)[p] = excess[p] u[p] + the sum of coupling x (u[p] - neighbour).
// No coupling leaves the domain: the walls are folded into `excess` and `wall_source`.
#pragma once

#include <selvage/selvage.hpp>

#include "solver/multigrid_hierarchy.hpp"

namespace selvage::solver {

/// For a variable of the solver's own. The dot keeps it out of the component's listings.
std::string hidden(const std::string& owner, const std::string& name);

template <class T>
CellField<T> work_field(const std::string& owner, const std::string& name) {
  return {hidden(owner, name), walls::constant(0).fixed()};
}

/// What ties a cell to zero: the walls along each axis, and then the coefficient a.
using Sinks = Vec<double, 4>;

KOKKOS_INLINE_FUNCTION double total(const Sinks& sinks) {
  return sinks[0] + sinks[1] + sinks[2] + sinks[3];
}

/// The three couplings of a cell, its diagonal, the inverse of that, its excess and minus that.
using TypicalRow = Vec<double, 7>;

struct Matrix {
  explicit Matrix(std::string its_name) : name(std::move(its_name)) {}

  std::string name;
  /// To the lower neighbour along each axis.
  CellField<Vec3> coupling = work_field<Vec3>(name, "coupling");
  CellField<Sinks> sinks = work_field<Sinks>(name, "sinks");
  CellField<double> diagonal = work_field<double>(name, "diagonal");
  /// Of the diagonal. It is zero in a cell that is coupled to nothing.
  CellField<double> inverse = work_field<double>(name, "inverse");
  /// The rest are on the finest grid only.
  CellField<double> excess = work_field<double>(name, "excess");
  CellField<double> wall_source = work_field<double>(name, "wall_source");
  /// Zero if the matrix is singular.
  Max<> largest_excess{hidden(name, "largest_excess")};

  /// That of the uniform cells of a grid. One that has none takes any.
  Max<TypicalRow> typical_row(const MultigridLevel& level) const {
    return Max<TypicalRow>(
        hidden(name, "row" + std::to_string(level.uniform.empty() ? 0 : level.number)));
  }
};

/// What the matrix is assembled from. Constants become fields too.
struct Coefficients {
  Coefficients(const std::string& name, const Equation& equation);
  /// Declares the tasks that compute the solver's own among them.
  void declare(Tasks& tasks, const std::string& name, const Equation& equation) const;

  FaceFields k;
  CellField<double> a;
  /// Beyond a wall, ghost = scale x cell + offset. The ghosts of these three reveal both, and
  /// where.
  CellField<float> inside;
  CellField<double> zero;
  CellField<double> one;
};

/// So large that no wall's offset can swamp it.
inline constexpr double probe_value = 0x1p900;

KOKKOS_INLINE_FUNCTION double scale_of_wall(const In<double>& zero, const In<double>& one,
                                            Int3 ghost) {
  return (one[ghost] - zero[ghost]) * (1 / probe_value);
}

/// Declares the tasks that compute it on the finest grid,
void set_up(const Matrix& matrix, const Equation& equation, const MultigridLevel& finest);
/// and from there on the other grids. Hierarchies that share grids need a name each.
void coarsen(const Matrix& fine_matrix, const Matrix& coarse_matrix,
             std::span<MultigridLevel> hierarchy);

/// And then those that find the typical rows.
void find_typical_rows(const Matrix& matrix, std::span<MultigridLevel> hierarchy);

/// The neighbours of a cell. Along an axis without couplings they are the cell itself, which spares
/// a flat grid its ghosts. If x and y are known to have them, a GPU saves half its instructions.
template <bool SpansXAndY>
struct StencilOf {
  Int3 reach;

  /// The sum over the neighbours of coupling x `term(neighbour)`.
  template <class Couplings, class Term>
  KOKKOS_FUNCTION double sum(Point p, const Couplings& coupling, const Term& term) const {
    return along<0>(p, coupling, term) + along<1>(p, coupling, term) + along<2>(p, coupling, term);
  }

 private:
  template <int Axis, class Couplings, class Term>
  KOKKOS_FUNCTION double along(Point p, const Couplings& coupling, const Term& term) const {
    return coupling.component(p, Axis) * term(beside<Axis>(p, -1)) +
           coupling.component(beside<Axis>(p, 1), Axis) * term(beside<Axis>(p, 1));
  }
  template <int Axis>
  KOKKOS_FUNCTION Int3 beside(Int3 p, int way) const {
    p[Axis] += way * (SpansXAndY && Axis < 2 ? 1 : reach[Axis]);
    return p;
  }
};
using Stencil = StencilOf<false>;

/// Calls `declare(stencil)` with the fastest that suits the level. Cores gain nothing from two.
template <class Declare>
void with_stencil(const MultigridLevel& level, const Declare& declare) {
#ifdef SELVAGE_HAS_DEVICE
  if (level.reach[0] == 1 && level.reach[1] == 1) return declare(StencilOf<true>{level.reach});
#endif
  declare(Stencil{level.reach});
}

/// In differences, so that a singular matrix takes a constant to zero exactly.
template <class Neighbours, class Couplings>
KOKKOS_INLINE_FUNCTION double product(const Neighbours& stencil, Point p, const Couplings& coupling,
                                      double excess, const In<double>& u) {
  const double own = u[p];
  return excess * own + stencil.sum(p, coupling, [&](Int3 q) { return own - u[q]; });
}

/// The row of one cell. Where all rows are alike a GPU loads nothing, which halves what a sweep
/// moves.
class CellRow {
 public:
  KOKKOS_FUNCTION CellRow(const Box& uniform, const TypicalRow& typical, Int3 p)
      : typical_(typical), is_typical_(typical[5] == -typical[6]) {
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      is_typical_ &= static_cast<unsigned>(p[axis] - uniform.lo[axis]) <
                     static_cast<unsigned>(uniform.hi[axis] - uniform.lo[axis]);
    }
  }

  /// These take the cell or a neighbour.
  KOKKOS_FUNCTION double diagonal(const In<double>& all, Int3 q) const { return entry(3, all, q); }
  KOKKOS_FUNCTION double inverse(const In<double>& all, Int3 q) const { return entry(4, all, q); }
  KOKKOS_FUNCTION double excess(const In<double>& all, Int3 q) const { return entry(5, all, q); }

  struct Couplings {
    const CellRow& row;
    const In<Vec3>& all;
    KOKKOS_FUNCTION double component(Int3 q, int axis) const {
      return row.entry(axis, all, q, axis);
    }
  };
  KOKKOS_FUNCTION Couplings couplings(const In<Vec3>& all) const { return {*this, all}; }

 private:
#if SELVAGE_ON_GPU
  static constexpr bool is_on_a_gpu = true;
#else
  static constexpr bool is_on_a_gpu = false;  // GCC would not vectorise the loop.
#endif

  template <class View>
  KOKKOS_FUNCTION double entry(int number, const View& all, Int3 q, int component = 0) const {
    return is_on_a_gpu && is_typical_ ? typical_[number] : all.component(q, component);
  }

  const TypicalRow& typical_;
  bool is_typical_;
};

}  // namespace selvage::solver
