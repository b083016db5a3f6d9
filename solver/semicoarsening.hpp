// Multigrid that halves one axis only, and smooths by solving whole slabs across that axis: lines
// in two dimensions, and planes in three. A plane is solved by the same method. Whichever axes are
// strongly coupled, an error is then either smooth along the halved axis or removed by the slabs.
//
// The even slabs become the next grid, and the odd ones are interpolated from them. A level holds
// each of the two in fields of the next grid, so cell i there stands for the cells 2 i and 2 i + 1.
#pragma once

#include "solver/tridiagonal.hpp"

namespace selvage::solver {

/// When a V-cycle smooths: on its way to the coarsest grid, on its way back, or both. The first two
/// are each other's transposes, and the third is symmetric.
enum class Smoothing : std::uint8_t { before, after, both };

/// The couplings of an even cell to the odd cells below and above it.
using Links = Vec<double, 2>;
/// The weights, for an odd cell, of the even cells below and above it.
using Interpolation = Vec<double, 2>;

template <int Axes>
class Semicoarsening {
 public:
  /// Declares the tasks that build all levels. `axes` are those of the matrix's couplings: first
  /// that of the lines, and the one at `Axes - 1` is halved.
  ///
  /// A coarse slab gets couplings from the odd ones in proportion to its weights in them. That ties
  /// together islands, and the two sides of a thin wall. So the part `by_flux` of the couplings
  /// goes where the flux does instead. This needs exact slabs, and costs a further solve of the odd
  /// ones in each half of a cycle. The nearer it is to 1, the more the cycle may overshoot.
  Semicoarsening(Workspace& workspace, const Tasks& tasks, Int3 axes,
                 const CellField<Row<Axes>>& matrix, double by_flux = 0);

  /// Declares one V-cycle from zero, which overwrites x with an approximate solution for r.
  void cycle(const std::string& name, const CellField<double>& r, const CellField<double>& x,
             Smoothing smoothing) const {
    descend(0, name, r, x, smoothing);
  }

 private:
  static constexpr bool has_exact_slabs = Axes == 2;
  using SlabSolver = std::conditional_t<has_exact_slabs, Tridiagonal, Semicoarsening<Axes - 1>>;

  /// The even or the odd slabs.
  struct Slabs {
    bool is_odd;
    CellField<Row<Axes - 1>> matrix;  ///< Lines may overwrite it once they are factorised.
    SlabSolver solver;
    CellField<double> r;
    CellField<double> x;
  };

  struct Level {
    Tasks fine;
    Tasks coarse;  ///< Where all its fields lie.
    CellField<Links> links;
    CellField<Interpolation> weights;
    Slabs even;
    Slabs odd;
    CellField<double> defect;
    CellField<double> change;
    CellField<double> coarse_r;
    CellField<double> coarse_x;
  };

  /// Returns the next level's matrix.
  CellField<Row<Axes>> add_level(Workspace& workspace, const Tasks& fine,
                                 const CellField<Row<Axes>>& matrix);
  void follow_flux(Workspace& workspace, const Level& level,
                   const CellField<Row<Axes>>& rows) const;
  SlabSolver slab_solver(Workspace& workspace, const Tasks& tasks,
                         const CellField<Row<Axes - 1>>& matrix) const {
    if constexpr (has_exact_slabs) {
      return {workspace, tasks, axes_[0], matrix};
    } else {
      return {workspace, tasks, axes_, matrix};
    }
  }
  static void solve_slabs(const SlabSolver& solver, const std::string& name,
                          const CellField<double>& r, const CellField<double>& x,
                          [[maybe_unused]] Smoothing smoothing) {
    if constexpr (has_exact_slabs) {
      solver.solve(name, r, x);
    } else {
      solver.cycle(name, r, x, smoothing);
    }
  }

  void descend(std::size_t depth, const std::string& name, const CellField<double>& r,
               const CellField<double>& x, Smoothing smoothing) const;
  void smooth_before(const Level& level, const std::string& name) const;
  void smooth_after(const Level& level, const std::string& name) const;
  void restrict_unsmoothed(const Level& level, const std::string& name) const;
  void correct(const Level& level, const std::string& name, Smoothing smoothing) const;
  void solve_given_neighbours(const Level& level, const Slabs& slabs,
                              const std::string& name) const;
  void add_neighbours(const Level& level, const Slabs& slabs, const std::string& name,
                      double share_of_r, const CellField<double>& sum) const;
  void find_defect(const Level& level, const Slabs& slabs, const std::string& name,
                   const CellField<double>& defect) const;
  void restrict_from(const Level& level, const std::string& name, const CellField<double>& even,
                     const CellField<double>& odd) const;

  int axis() const { return axes_[Axes - 1]; }

  Int3 axes_;
  double by_flux_;
  std::vector<Level> levels_;
  std::vector<SlabSolver> last_slab_;  ///< One, which is made after the levels.
};

}  // namespace selvage::solver
