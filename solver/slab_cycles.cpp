#include "solver/slab_cycles.hpp"

#include <algorithm>
#include <array>

#include "solver/line_multigrid.hpp"
#include "solver/semicoarsening.hpp"

namespace selvage::solver {
namespace {

/// The parts of the coarse couplings that follow the flux, in 2-D. The outer cycle must converge on
/// its own, so it stays stiffer.
constexpr double outer_by_flux = 0.97;
constexpr double inner_by_flux = 0.997;

template <int Axes>
struct Reorder {
  Int3 axes;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<double> excess,
                                  Out<Row<Axes>> rows) const {
    SELVAGE_UNROLL
    for (int n = 0; n < Axes; ++n) rows[p][n] = coupling.component(p, axes[n]);
    rows[p][Axes] = excess[p];
  }
};

struct DefectOfSum {
  Stencil stencil;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<double> excess, In<double> r,
                                  In<double> z, Out<double> defect) const {
    defect[p] = r[p] - product(stencil, p, coupling, excess[p], z);
  }
};

/// The last of the coupled `axes` is halved.
template <int Axes>
Semicoarsening<Axes> semicoarsening(const std::string& name, Tasks tasks, const Matrix& matrix,
                                    Int3 axes, double by_flux) {
  Workspace workspace(name + ".slabs_" + "xyz"[axes[Axes - 1]]);
  const auto rows = workspace.own<Row<Axes>>("matrix");
  tasks.kernel(workspace.owner() + ": reorder", Reorder<Axes>{axes}, reads(matrix.coupling),
               reads(matrix.excess), computes(rows));
  return {workspace, tasks, axes, rows, by_flux};
}

/// Semicoarsening alone is slow where the halved axis is the strong one next to cells in which it
/// is not: the coarse slabs there get the stiffness of their neighbours. So between its two halves
/// lie `inner` cycles, with lines along the other axes. They may overshoot, so they are added, and
/// not applied in turn. The whole is then positive as long as the outer cycle converges.
template <int Axes>
Preconditioner around(const std::vector<Preconditioner>& inner, const std::string& name,
                      const MultigridLevel& finest, const Matrix& matrix, Int3 axes) {
  const auto outer =
      semicoarsening<Axes>(name, finest.tasks, matrix, axes, Axes == 2 ? outer_by_flux : 0);
  return [=](const CellField<double>& r) {
    Tasks tasks = finest.tasks;
    Workspace workspace(name);
    CellField<double> z = workspace.shared<double>(tasks, "z");
    outer.cycle(name, r, z, inner.empty() ? Smoothing::both : Smoothing::before);
    if (inner.empty()) return z;

    const auto defect = [&] {
      CellField<double> field = workspace.own<double>("remainder");
      tasks.kernel(name + ": defect", DefectOfSum{{finest.reach}},
                   reads(matrix.coupling, finest.halo_above()), reads(matrix.excess), reads(r),
                   reads(z, finest.halo()), computes(field));
      return field;
    };
    const auto add = [&](const CellField<double>& change) {
      tasks.kernel(name + ": correct", AddChange{}, reads(change), modifies(z));
    };
    const CellField<double> left = defect();
    for (const Preconditioner& cycle : inner) add(cycle(left));
    const CellField<double> correction = workspace.shared<double>(tasks, "correction");
    outer.cycle(name, defect(), correction, Smoothing::after);
    add(correction);
    return z;
  };
}

/// The coupled axes, and then the others. The first has the lines. Those along y vectorise, but
/// short ones would leave their segments mostly empty.
Int3 order_of_axes(const MultigridLevel& finest) {
  const Int3 extent = finest.tasks.grid().cells.extent();
  const auto merit = [&](int axis) {
    return finest.reach[axis] * std::min(extent[axis], Tridiagonal::longest_segment);
  };
  std::array axes{1, 0, 2};
  std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) { return merit(a) > merit(b); });
  return {axes[0], axes[1], axes[2]};
}

}  // namespace

Preconditioner slab_cycles(const std::string& name, const MultigridLevel& finest,
                           const Matrix& matrix) {
  const Int3 axes = order_of_axes(finest);
  const int coupled = dot(finest.reach, finest.reach);
  std::vector<Preconditioner> inner;
  if (coupled == 3) {
    for (const int axis : {axes[1], axes[2]}) {
      const LineMultigrid lines(name, finest, matrix, axis);
      inner.emplace_back([=](const CellField<double>& r) { return lines.cycle(name, r); });
    }
    return around<3>(inner, name, finest, matrix, axes);
  }
  if (coupled == 2) {
    const auto across =
        semicoarsening<2>(name, finest.tasks, matrix, {axes[1], axes[0], axes[2]}, inner_by_flux);
    inner.emplace_back([=](const CellField<double>& r) {
      CellField<double> z = Workspace(name).shared<double>(finest.tasks, "across");
      across.cycle(name, r, z, Smoothing::both);
      return z;
    });
  }
  return around<2>(inner, name, finest, matrix, axes);
}

}  // namespace selvage::solver
