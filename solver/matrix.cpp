#include "matrix.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::solver {
namespace {

/// What ties a cell to zero: the walls along each axis, and then the coefficient a.
using Sinks = Vec<double, 4>;

struct Fill {
  double value;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> field) const { field[p] = value; }
};

/// Beyond a wall, ghost = scale x cell + offset. The ghosts of these three reveal both, and where.
struct Probe {
  KOKKOS_FUNCTION void operator()(Point p, Out<float> inside, Out<double> zero,
                                  Out<double> one) const {
    inside[p] = 1;
    zero[p] = 0;
    one[p] = 1;
  }
};

struct Assemble {
  Int3 reach;

  KOKKOS_FUNCTION void operator()(Point p, In<double> kx, In<double> ky, In<double> kz,
                                  In<double> a, In<float> inside, In<double> zero, In<double> one,
                                  Out<Vec3> coupling, Out<Sinks> sinks,
                                  Out<double> wall_source) const {
    double source = 0;
    const auto along = [&](int axis, const In<double>& k) {
      const double low = k[p] * p.inverse_spacing_squared()[axis];
      const double high = k[p + unit(axis)] * p.inverse_spacing_squared()[axis];
      const Int3 below = p - unit(axis);
      const Int3 above = p + unit(axis);
      coupling[p][axis] = low * inside[below] * reach[axis];
      sinks[p][axis] = low * (1 - std::rint(one[below] - zero[below])) +
                       high * (1 - std::rint(one[above] - zero[above]));
      source += low * zero[below] + high * zero[above];
    };
    along(0, kx);
    along(1, ky);
    along(2, kz);
    sinks[p][3] = a[p];
    wall_source[p] = source;
  }
};

KOKKOS_INLINE_FUNCTION double total(const Sinks& sinks) {
  return sinks[0] + sinks[1] + sinks[2] + sinks[3];
}

struct Excess {
  KOKKOS_FUNCTION void operator()(Point p, In<Sinks> sinks, Out<double> excess,
                                  double& largest) const {
    excess[p] = largest = total(sinks[p]);
  }
};

struct Diagonal {
  Stencil stencil;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<Sinks> sinks,
                                  Out<double> diagonal) const {
    diagonal[p] =
        total(sinks[p]) + stencil.sum(p, coupling, [](Int3 /*neighbour*/) { return 1.0; });
  }
};

/// The widths of a grid's cells, in those of the finest. Only the last along an axis may be
/// thinner.
struct Widths {
  Int3 finest_cells;
  Int3 span;

  /// Below the first cell lies the last, as across a periodic side.
  KOKKOS_FUNCTION double operator()(int axis, int index) const {
    const int last = (finest_cells[axis] - 1) / span[axis];
    return index >= 0 && index < last ? span[axis] : finest_cells[axis] - last * span[axis];
  }
};

/// A coarse equation is the sum of those that it covers, with the couplings weakened by the longer
/// distances between the centres.
struct Coarsen {
  Int3 ratio;
  Int3 reach;
  Box fine_cells;
  Widths fine;
  Widths coarse;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> fine_coupling, In<Sinks> fine_sinks,
                                  Out<Vec3> coupling, Out<Sinks> sinks) const {
    const Int3 first{p[0] * ratio[0], p[1] * ratio[1], p[2] * ratio[2]};
    const Box covered = Box{first, first + ratio} & fine_cells;
    Vec3 across{};
    Sinks sum{};
    for (int n = 0; n < 8; ++n) {
      const Int3 cell = first + Int3{n & 1, (n >> 1) & 1, n >> 2};
      if (!covered.contains(cell)) continue;
      Sinks its = fine_sinks[cell];
      for (int axis = 0; axis < 3; ++axis) {
        if (cell[axis] == first[axis]) across[axis] += fine_coupling[cell][axis];
        if (its[axis] == 0 || covered.extent()[axis] == 1) continue;
        Int3 second = cell;
        second[axis] = first[axis] + 1;
        its[axis] *= weakening(its[axis], fine_coupling[second][axis],
                               fine(axis, cell[axis]) / coarse(axis, p[axis]));
      }
      sum += its;
    }
    for (int axis = 0; axis < 3; ++axis) {
      coupling[p][axis] = across[axis] * reach[axis] *
                          (fine(axis, first[axis] - 1) + fine(axis, first[axis])) /
                          (coarse(axis, p[axis] - 1) + coarse(axis, p[axis]));
    }
    sinks[p] = sum;
  }

  /// The way to the wall grows by a part of the coupling `within` the coarse cell, in series.
  /// `share` is the fine cell's part of the width.
  KOKKOS_FUNCTION static double weakening(double wall, double within, double share) {
    return within > 0 ? std::max(within / (within + wall * (1 - share)), share) : 1;
  }
};

void check(const Equation& equation, const Grid& grid) {
  const auto refuse = [&](const std::string& rest) {
    throw DeclarationError("the equation for '" + equation.u.name() + "' " + rest + ".");
  };
  if (!equation.u.variable().walls && grid.periodic != Int3::filled(1)) {
    refuse("has no boundary conditions. Give that field walls");
  }
  const auto is_sound = [](double number) { return number >= 0 && std::isfinite(number); };
  const Vec3* k = std::get_if<Vec3>(&equation.k);
  const double* a = std::get_if<double>(&equation.a);
  if ((k != nullptr && !std::all_of(k->values, k->values + 3, is_sound)) ||
      (a != nullptr && !is_sound(*a))) {
    refuse("has a coefficient that is negative or not finite. Use 0 or more");
  }
}

template <Centring Where>
Field<double, Where> filled(Tasks& tasks, const Matrix& matrix, double value) {
  Field<double, Where> field("." + matrix.name + ".on_" + std::string(name_of(Where)),
                             ExtraCells{0});
  tasks.kernel(matrix.name + ": coefficients", Fill{value}, computes(field));
  return field;
}

FaceFields k_on_faces(Tasks& tasks, const Matrix& matrix, const Equation& equation) {
  const Vec3* k = std::get_if<Vec3>(&equation.k);
  if (k == nullptr) return std::get<FaceFields>(equation.k);
  return {filled<Centring::x_face>(tasks, matrix, (*k)[0]),
          filled<Centring::y_face>(tasks, matrix, (*k)[1]),
          filled<Centring::z_face>(tasks, matrix, (*k)[2])};
}

void assemble(Rung finest, const Matrix& matrix, const Equation& equation,
              const CellField<Sinks>& sinks) {
  Tasks& tasks = finest.tasks;
  const FaceFields k = k_on_faces(tasks, matrix, equation);
  const double* constant = std::get_if<double>(&equation.a);
  const CellField<double> a = constant != nullptr ? filled<Centring::cell>(tasks, matrix, *constant)
                                                  : std::get<CellField<double>>(equation.a);

  const Walls own = equation.u.variable().walls.value_or(walls::symmetry().fixed());
  const Walls as_of_u = own.labelled(own.label().value_or(matrix.name));
  const CellField<float> inside = work_field<float>(matrix.name, "inside");
  const CellField<double> zero("." + matrix.name + ".zero", as_of_u);
  const CellField<double> one("." + matrix.name + ".one", as_of_u);
  tasks.kernel(matrix.name + ": probe walls", Probe{}, computes(inside), computes(zero),
               computes(one));

  const Halo around = halo::faces(1);
  tasks.kernel(matrix.name + ": assemble", Assemble{finest.reach}, reads(k.x, halo::faces(unit(0))),
               reads(k.y, halo::faces(unit(1))), reads(k.z, halo::faces(unit(2))), reads(a),
               reads(inside, around), reads(zero, around), reads(one, around),
               computes(matrix.coupling), computes(sinks), computes(matrix.wall_source));
  tasks.kernel(matrix.name + ": excess", Excess{}, reads(sinks), computes(matrix.excess),
               computes(matrix.largest_excess));
}

}  // namespace
}  // namespace selvage::solver

void selvage::Solver::set_up(Tasks& tasks) const {
  using namespace solver;
  check(equation_, tasks.grid());
  const Matrix matrix(equation_);
  const CellField<Sinks> sinks = work_field<Sinks>(matrix.name, "sinks");
  std::vector<Rung> ladder = ladder_of(tasks, equation_);
  assemble(ladder.front(), matrix, equation_, sinks);

  Widths widths{tasks.grid().cells.extent(), Int3::filled(1)};
  for (auto rung = ladder.begin(); rung != ladder.end(); ++rung) {
    if (rung != ladder.begin()) {
      const Rung& above = *std::prev(rung);
      const Widths fine = widths;
      for (int axis = 0; axis < 3; ++axis) widths.span[axis] *= above.ratio[axis];
      rung->tasks.kernel(matrix.name + ": coarsen",
                         Coarsen{above.ratio, rung->reach, above.tasks.grid().cells, fine, widths},
                         reads(finer(matrix.coupling)), reads(finer(sinks)),
                         computes(matrix.coupling), computes(sinks));
    }
    rung->tasks.kernel(matrix.name + ": diagonal", Diagonal{{rung->reach}},
                       reads(matrix.coupling, rung->halo_above()), reads(sinks),
                       computes(matrix.diagonal));
  }
}
