// The equation on a refined grid. Its unknowns are the cells that no finer level covers, and each
// cell's equation is weighted by its volume.
//
// Across a coarse face at the edge of a level, the flux follows from the coarse cell and the mean
// of the fine cells at that face, as in Losasso, Fedkiw and Osher (2006). That is conservative and
// symmetric, and the solution is of second order.
#pragma once

#include "solver/matrix.hpp"
#include "solver/slab_cycles.hpp"

#include <vector>

namespace selvage::solver {

/// A value for each face of a cell, in the order of `all_faces`.
using Sides = Vec<double, 6>;

/// The bit of a cell's `contacts` that says that it is covered. Those below say it of its
/// neighbours.
inline constexpr int covered_bit = 6;

KOKKOS_INLINE_FUNCTION bool has_bit(std::int32_t bits, int place) {
  return (bits >> place & 1) != 0;
}
KOKKOS_INLINE_FUNCTION Int3 across(Int3 cell, int face) {
  return cell + outward(static_cast<Face>(face));
}

struct CompositeLevel : MultigridLevel {  // Its ratio is that to the level before.
  double volume;                          ///< Of a cell, in those of level 0.
};

class CompositeMatrix {
 public:
  CompositeMatrix(const std::vector<Tasks>& levels, const std::string& name,
                  const Equation& equation);

  /// Declares the tasks that compute it. Those of `set_up` for level 0 must be declared too.
  void set_up() const;

  const std::vector<CompositeLevel>& levels() const { return levels_; }
  /// It has only the fields of a finest grid, and the inverse. A covered cell is like a solid one.
  const Matrix& rows() const { return rows_; }

  /// These declare tasks on all levels. The first adds x . A x to `curvature`.
  void multiply(const CellField<double>& x, const CellField<double>& image,
                const Sum<>& curvature) const;
  /// Replaces the gradient of u at the edges of the levels. It is along `axis`, and times `factor`.
  template <Centring Faces>
  void correct_gradient(const Field<double, Faces>& gradient, double factor) const;
  void find_means_of_u() const { find_means(equation_.u); }

  /// A V-cycle over the refined levels, with `on_level_0` at its bottom. It is named after a solve.
  Preconditioner cycle(const std::string& name, Preconditioner on_level_0) const;

 private:
  class Cycle;

  void find_means(const CellField<double>& x) const;
  bool has_finer(int level) const { return level + 1 < std::ssize(levels_); }

  std::string name_;
  Equation equation_;
  std::vector<CompositeLevel> levels_;
  Matrix rows_;
  /// Its coarse-fine ghosts hold the number of the level before, and those of walls -1.
  CellField<std::int32_t> level_number_{hidden(name_, "level"), walls::constant(-1).fixed()};
  /// The couplings within a level, whatever covers it. Those across its edge have a minus sign.
  CellField<Sides> couplings_ = work_field<Sides>(name_, "couplings");
  CellField<double> level_inverse_ = work_field<double>(name_, "level_inverse");
  CellField<std::int32_t> contacts_ = work_field<std::int32_t>(name_, "contacts");
  // The finer level gives these to the cells that it covers, and the finest has none of them.
  CellField<double> covered_ = work_field<double>(name_, "covered");
  CellField<Sides> outer_couplings_ = work_field<Sides>(name_, "outer_couplings");
  CellField<Sides> means_ = work_field<Sides>(name_, "means");
  CellField<double> fine_defect_ = work_field<double>(name_, "fine_defect");
};

/// Of the fine cells at each face of a coarse one, weighted by their couplings across the edge.
struct MeansAtEdge {
  KOKKOS_FUNCTION void operator()(Point p, Box fine, In<Sides> couplings, In<double> x,
                                  Out<Sides> means) const {
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int layer = face % 2 == 0 ? fine.lo[axis] : fine.hi[axis] - 1;
      double weights = 0;
      double sum = 0;
      for_each_index(fine.sliced(axis, layer, layer + 1), [&](Int3 cell) {
        const double weight = -couplings.component(cell, face);
        if (!(weight > 0)) return;
        weights += weight;
        sum += weight * x[cell];
      });
      means[p][face] = weights > 0 ? sum / weights : 0;
    }
  }
};

}  // namespace selvage::solver
