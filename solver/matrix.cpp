#include "solver/matrix.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::solver {
namespace {

struct Fill {
  double value;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> field) const { field[p] = value; }
};

struct Probe {
  KOKKOS_FUNCTION void operator()(Point p, Out<float> inside, Out<double> zero,
                                  Out<double> one) const {
    inside[p] = 1;
    zero[p] = 0;
    one[p] = probe_value;
  }
};

struct Assemble {
  Int3 reach;

  KOKKOS_FUNCTION void operator()(Point p, In<double> kx, In<double> ky, In<double> kz,
                                  In<double> a, In<float> inside, In<double> zero, In<double> one,
                                  Out<Vec3> coupling, Out<Sinks> sinks,
                                  Out<double> wall_source) const {
    double source = 0;
    Vec3 lower{};
    Sinks own{0, 0, 0, a[p]};
    const auto scale_at = [&](Int3 q) { return scale_of_wall(zero, one, q); };
    const auto along = [&](int axis, const In<double>& k) {
      const double low = k[p] * p.inverse_spacing_squared()[axis];
      const double high = k[p + unit(axis)] * p.inverse_spacing_squared()[axis];
      const Int3 below = p - unit(axis);
      const Int3 above = p + unit(axis);
      lower[axis] = low * inside[below] * reach[axis];
      own[axis] = low * (1 - scale_at(below)) + high * (1 - scale_at(above));
      source += low * zero[below] + high * zero[above];
    };
    along(0, kx);
    along(1, ky);
    along(2, kz);
    coupling[p] = lower;
    sinks[p] = own;
    wall_source[p] = source;
  }
};

struct Excess {
  KOKKOS_FUNCTION void operator()(Point p, In<Sinks> sinks, Out<double> excess,
                                  double& largest) const {
    excess[p] = largest = total(sinks[p]);
  }
};

struct Diagonal {
  Stencil stencil;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<Sinks> sinks, Out<double> diagonal,
                                  Out<double> inverse) const {
    const double sum =
        total(sinks[p]) + stencil.sum(p, coupling, [](Int3 /*neighbour*/) { return 1.0; });
    diagonal[p] = sum;
    inverse[p] = sum > 0 ? 1 / sum : 0;
  }
};

struct TakeRow {
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<Sinks> sinks, In<double> diagonal,
                                  In<double> inverse, TypicalRow& row) const {
    const Vec3 lower = coupling[p];
    const double excess = total(sinks[p]);
    row = {lower[0], lower[1], lower[2], diagonal[p], inverse[p], excess, -excess};
  }
};

/// The cells whose rows must be equal. One stands for all, unless walls along an axis of one cell
/// touch them all, since those may have parts. Some cell of a plane exists in any domain.
Box witnesses_of(const MultigridLevel& level) {
  const Box& cells = level.tasks.grid().cells;
  const Box& uniform = level.uniform;
  if (uniform.empty()) return cells.sliced(2, 0, 1);
  const bool is_flat = std::ranges::count(cells.extent().values, 1) > 0;
  return is_flat ? uniform.grown(level.reach) : Box{uniform.lo, uniform.lo + Int3::filled(1)};
}

/// The widths of a grid's cells, in those of the finest. Only the last along an axis may be
/// thinner.
struct Widths {
  Int3 span;
  Int3 cells;
  Int3 finest_cells;

  /// Below the first cell lies the last, as across a periodic side.
  KOKKOS_FUNCTION double operator()(int axis, int index) const {
    const int last = cells[axis] - 1;
    return index >= 0 && index < last ? span[axis] : finest_cells[axis] - last * span[axis];
  }
};

/// A coarse equation is the sum of those that it covers, with the couplings weakened by the longer
/// distances between the centres.
struct Coarsen {
  Int3 ratio;
  Int3 reach;
  Widths fine;
  Widths coarse;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> fine_coupling, In<Sinks> fine_sinks,
                                  Out<Vec3> coupling, Out<Sinks> sinks) const {
    const Int3 first{p[0] * ratio[0], p[1] * ratio[1], p[2] * ratio[2]};
    const auto has_two = [&](int axis) {
      return ratio[axis] == 2 && first[axis] + 1 < fine.cells[axis];
    };
    const int corners = int{has_two(0)} | int{has_two(1)} << 1 | int{has_two(2)} << 2;
    Vec3 across{};
    Sinks sum{};
    SELVAGE_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      if ((corner & ~corners) != 0) continue;
      const Int3 cell = first + Int3{corner & 1, (corner >> 1) & 1, corner >> 2};
      SELVAGE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if ((corner >> axis & 1) == 0) across[axis] += fine_coupling.component(cell, axis);
        const double wall = fine_sinks.component(cell, axis);
        if (wall == 0) continue;
        sum[axis] += has_two(axis) ? weakened(wall, fine_coupling, cell, axis) : wall;
      }
      sum[3] += fine_sinks.component(cell, 3);
    }
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      across[axis] = across[axis] * reach[axis] *
                     (fine(axis, first[axis] - 1) + fine(axis, first[axis])) /
                     (coarse(axis, p[axis] - 1) + coarse(axis, p[axis]));
    }
    coupling[p] = across;
    sinks[p] = sum;
  }

  /// The way to the wall grows by a part of the coupling within the coarse cell, in series.
  KOKKOS_FUNCTION double weakened(double wall, const In<Vec3>& fine_coupling, Int3 cell,
                                  int axis) const {
    const double share = fine(axis, cell[axis]) / coarse(axis, cell[axis] / 2);
    cell[axis] |= 1;
    const double within = fine_coupling.component(cell, axis);
    return within > 0 ? wall * std::max(within / (within + wall * (1 - share)), share) : wall;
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
  if (k == nullptr || a == nullptr || *a > 0) return;
  bool is_cut = false;
  bool has_coupled_walls = false;
  for (int axis = 0; axis < 3; ++axis) {
    is_cut |= (*k)[axis] == 0 && grid.cells.extent()[axis] > 1;
    has_coupled_walls |= (*k)[axis] > 0 && grid.periodic[axis] == 0;
  }
  if (is_cut && !has_coupled_walls && *k != Vec3{}) {
    refuse("falls into parts whose levels nothing fixes. Couple the other axes, or give it a wall");
  }
}

template <Centring Where>
Field<double, Where> constant_on(const std::string& name) {
  return {hidden(name, std::string(name_of(Where))), ExtraCells{0}};
}

FaceFields k_on_faces(const std::string& name, const Equation& equation) {
  if (const FaceFields* given = std::get_if<FaceFields>(&equation.k)) return *given;
  return {constant_on<Centring::x_face>(name), constant_on<Centring::y_face>(name),
          constant_on<Centring::z_face>(name)};
}

Walls walls_like(const CellField<double>& u) {
  const Walls own = u.variable().walls.value_or(walls::symmetry().fixed());
  return own.labelled(own.label().value_or(u.name()));
}

void assemble(MultigridLevel finest, const Matrix& matrix, const Equation& equation) {
  Tasks& tasks = finest.tasks;
  const Coefficients coefficients(matrix.name, equation);
  coefficients.declare(tasks, matrix.name, equation);
  const auto& [k, a, inside, zero, one] = coefficients;
  const Halo around = halo::faces(1);
  tasks.kernel(matrix.name + ": assemble", Assemble{finest.reach}, reads(k.x, halo::faces(unit(0))),
               reads(k.y, halo::faces(unit(1))), reads(k.z, halo::faces(unit(2))), reads(a),
               reads(inside, around), reads(zero, around), reads(one, around),
               computes(matrix.coupling), computes(matrix.sinks), computes(matrix.wall_source));
  tasks.kernel(matrix.name + ": excess", Excess{}, reads(matrix.sinks), computes(matrix.excess),
               computes(matrix.largest_excess));
}

void find_diagonal(MultigridLevel level, const Matrix& matrix) {
  level.tasks.kernel(matrix.name + ": diagonal", Diagonal{{level.reach}},
                     reads(matrix.coupling, level.halo_above()), reads(matrix.sinks),
                     computes(matrix.diagonal), computes(matrix.inverse));
}

}  // namespace

std::string hidden(const std::string& owner, const std::string& name) {
  return std::string(1, '.').append(owner).append(".").append(name);
}

Coefficients::Coefficients(const std::string& name, const Equation& equation)
    : k(k_on_faces(name, equation)),
      a(std::holds_alternative<double>(equation.a) ? constant_on<Centring::cell>(name)
                                                   : std::get<CellField<double>>(equation.a)),
      inside(work_field<float>(name, "inside")),
      zero(hidden(name, "zero"), walls_like(equation.u)),
      one(hidden(name, "one"), walls_like(equation.u)) {}

void Coefficients::declare(Tasks& tasks, const std::string& name, const Equation& equation) const {
  const auto fill = [&](const auto& field, double value) {
    tasks.kernel(name + ": coefficients", Fill{value}, computes(field));
  };
  if (const Vec3* constant = std::get_if<Vec3>(&equation.k)) {
    fill(k.x, (*constant)[0]);
    fill(k.y, (*constant)[1]);
    fill(k.z, (*constant)[2]);
  }
  if (const double* constant = std::get_if<double>(&equation.a)) fill(a, *constant);
  tasks.kernel(name + ": probe walls", Probe{}, computes(inside), computes(zero), computes(one));
}

void set_up(const Matrix& matrix, const Equation& equation, const MultigridLevel& finest) {
  check(equation, finest.tasks.grid());
  assemble(finest, matrix, equation);
  find_diagonal(finest, matrix);
}

void coarsen(const Matrix& fine_matrix, const Matrix& coarse_matrix,
             std::span<MultigridLevel> hierarchy) {
  const Int3 finest_cells = hierarchy.front().tasks.grid().cells.extent();
  Widths widths{Int3::filled(1), finest_cells, finest_cells};
  for (auto level = hierarchy.begin() + 1; level != hierarchy.end(); ++level) {
    const Int3 ratio = std::prev(level)->ratio;
    const Widths fine = widths;
    for (int axis = 0; axis < 3; ++axis) widths.span[axis] *= ratio[axis];
    widths.cells = level->tasks.grid().cells.extent();
    const Matrix& source = level == hierarchy.begin() + 1 ? fine_matrix : coarse_matrix;
    level->tasks.kernel(coarse_matrix.name + ": coarsen",
                        Coarsen{ratio, level->reach, fine, widths}, reads(finer(source.coupling)),
                        reads(finer(source.sinks)), computes(coarse_matrix.coupling),
                        computes(coarse_matrix.sinks));
    find_diagonal(*level, coarse_matrix);
  }
}

void find_typical_rows(const Matrix& matrix, std::span<MultigridLevel> hierarchy) {
  for (MultigridLevel& level : hierarchy) {
    if (level.number > 0 && level.uniform.empty()) continue;
    level.tasks.kernel(matrix.name + ": typical row", TakeRow{},
                       on(region::within({witnesses_of(level)})), reads(matrix.coupling),
                       reads(matrix.sinks), reads(matrix.diagonal), reads(matrix.inverse),
                       computes(matrix.typical_row(level)));
  }
}

}  // namespace selvage::solver
