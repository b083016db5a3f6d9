#include <algorithm>
#include <cmath>
#include <memory>

#include "solver/composite.hpp"
#include "solver/multigrid.hpp"
#include "solver/slab_cycles.hpp"

namespace selvage::solver {
namespace {

using Norm = Convergence::Norm;
using Smoother = Convergence::Smoother;

/// A cell's part in a norm.
struct Measure {
  Norm norm;

  KOKKOS_FUNCTION double operator()(double r, double inverse) const {
    const double scaled = norm != Norm::residual && inverse > 0 ? r * inverse : r;
    return norm == Norm::residual || norm == Norm::l2 ? r * scaled : std::abs(scaled);
  }
};

/// A cell's part in the sum of a field, which only a singular system needs. Zeros cost next to
/// nothing.
KOKKOS_INLINE_FUNCTION double if_singular(double largest_excess, double value) {
  return largest_excess == 0 ? value : 0;
}

struct Total {
  KOKKOS_FUNCTION void operator()(Point p, double largest_excess, In<double> field,
                                  double& sum) const {
    sum = if_singular(largest_excess, field[p]);
  }
};

struct TakeOutMean {
  double cells;
  KOKKOS_FUNCTION void operator()(Point p, double sum, InOut<double> field) const {
    if (sum != 0) field[p] -= sum / cells;
  }
};

/// These two leave out the solid cells, which only coefficients on the faces can make, and the
/// covered ones. A residual is weighted by the cell's volume already, and u is not.
struct TotalOutsideSolids {
  double weight;
  KOKKOS_FUNCTION void operator()(Point p, double largest_excess, In<double> inverse,
                                  In<double> field, double& sum) const {
    sum = inverse[p] > 0 ? if_singular(largest_excess, weight * field[p]) : 0;
  }
};

struct TakeOutMeanOutsideSolids {
  double weight;
  KOKKOS_FUNCTION void operator()(Point p, double sum, double cells, In<double> inverse,
                                  InOut<double> field) const {
    if (sum != 0 && inverse[p] > 0) field[p] -= weight * (sum / cells);
  }
};

struct FindSolids {
  double volume;
  KOKKOS_FUNCTION void operator()(Point p, In<double> kx, In<double> ky, In<double> kz,
                                  In<double> inverse, InOut<double> r, double& other_cells,
                                  bool& has_closed_faces) const {
    if (inverse[p] == 0) r[p] = 0;
    other_cells = inverse[p] > 0 ? volume : 0;
    has_closed_faces = kx[p] == 0 || ky[p] == 0 || kz[p] == 0;
  }
};

/// Closed faces may seal off a cavity. Rounding leaves a mean in its residual that no iteration can
/// remove, so a solve that starts from the solution must not ask for less than this.
struct MeasureRounding {
  Measure measure;
  KOKKOS_FUNCTION void operator()(Point p, bool has_closed_faces, In<double> inverse, In<double> f,
                                  In<double> u, double& rounding) const {
    if (!has_closed_faces || inverse[p] == 0) return;
    rounding = measure(1e-15 * (std::abs(f[p]) + std::abs(u[p]) / inverse[p]), inverse[p]);
  }
};

struct Start {
  Stencil stencil;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<double> excess,
                                  In<double> wall_source, In<double> f, In<double> u, Out<double> r,
                                  Out<double> direction) const {
    r[p] = f[p] + wall_source[p] - product(stencil, p, coupling, excess[p], u);
    direction[p] = 0;
  }
};

struct StartOnLevel {
  double volume;
  KOKKOS_FUNCTION void operator()(Point p, In<double> wall_source, In<double> f, In<double> image,
                                  Out<double> weighted, Out<double> r,
                                  Out<double> direction) const {
    const double source = volume * f[p];
    weighted[p] = source;
    r[p] = source + wall_source[p] - image[p];
    direction[p] = 0;
  }
};

struct MeasureStart {
  Measure measure;
  KOKKOS_FUNCTION void operator()(Point p, In<double> inverse, In<double> wall_source, In<double> f,
                                  In<double> r, double& of_start, double& of_right_side) const {
    of_start = measure(r[p], inverse[p]);
    of_right_side = measure(inverse[p] > 0 ? f[p] + wall_source[p] : 0, inverse[p]);
  }
};

/// The divisor is zero in the first pass, and where the guess was exact.
KOKKOS_INLINE_FUNCTION double quotient(double dividend, double divisor) {
  return divisor == 0 ? 0 : dividend / divisor;
}

struct Turn {
  KOKKOS_FUNCTION void operator()(Point p, double rz, double previous_rz, In<double> z,
                                  InOut<double> direction) const {
    direction[p] = z[p] + quotient(rz, previous_rz) * direction[p];
  }
};

/// The preconditioner spreads its result into solid cells, where u must not change.
struct TurnOutsideSolids {
  KOKKOS_FUNCTION void operator()(Point p, double rz, double previous_rz, In<double> inverse,
                                  In<double> z, InOut<double> direction) const {
    const double turned = z[p] + quotient(rz, previous_rz) * direction[p];
    direction[p] = inverse[p] > 0 ? turned : 0;
  }
};

template <class Neighbours>
struct Multiply {
  Neighbours stencil;
  Box uniform;
  KOKKOS_FUNCTION void operator()(Point p, const TypicalRow& typical, In<Vec3> coupling,
                                  In<double> excess, In<double> direction, Out<double> image,
                                  double& curvature) const {
    const CellRow row(uniform, typical, p);
    const double value =
        product(stencil, p, row.couplings(coupling), row.excess(excess, p), direction);
    curvature = value * direction[p];
    image[p] = value;
  }
};

struct Descend {
  Measure measure;
  Box uniform;
  KOKKOS_FUNCTION void operator()(Point p, double rz, double curvature, double largest_excess,
                                  const TypicalRow& typical, In<double> inverse,
                                  In<double> direction, In<double> image, InOut<double> u,
                                  InOut<double> r, double& residual, double& sum) const {
    const double length = quotient(rz, curvature);
    const double left = r[p] - length * image[p];
    residual = measure(left, CellRow(uniform, typical, p).inverse(inverse, p));
    sum = if_singular(largest_excess, left);
    u[p] += length * direction[p];
    r[p] = left;
  }
};

struct Report {
  KOKKOS_FUNCTION void operator()(Point /*p*/, double first_count, double first_residual,
                                  double second_count, double second_residual, double& count,
                                  double& residual) const {
    count = first_count + second_count;
    residual = second_count > 0 ? second_residual : first_residual;
  }
};

struct Repeat {
  KOKKOS_FUNCTION void operator()(Point /*p*/, double value, double& copy) const { copy = value; }
};

struct Count {
  KOKKOS_FUNCTION void operator()(Point /*p*/, double before, double& count) const {
    count = before + 1;
  }
};

struct HasConverged {
  Convergence wanted;

  bool operator()(double residual, double of_start, double of_right_side,
                  double rounding = 0) const {
    using enum Convergence::RelativeTo;
    double scale = wanted.relative_to == nothing ? 1 : of_start;
    if (wanted.relative_to == right_side && of_right_side > 0) scale = of_right_side;
    constexpr double underflow = 1e-140;  // The products of such residuals are lost.
    return residual <= std::max({wanted.tolerance * scale, rounding, underflow}) ||
           of_start < wanted.initial_tolerance;
  }
};

/// Ends the iterations of points once they fall behind a pace that gains eight digits in about 20.
/// So they leave slabs the fewer digits, the more iterations they have used.
struct HasConvergedOrStalled {
  HasConverged has_converged;
  /// The pace starts after the first iteration, which multiplies a smooth residual by a factor that
  /// grows with the grid. Each solve sets it anew.
  std::shared_ptr<double> first = std::make_shared<double>();

  bool operator()(double residual, double of_start, double of_right_side, double rounding,
                  double iterations) const {
    constexpr double pace = 0.36;
    if (iterations == 1) *first = std::max(residual, of_start);
    return has_converged(residual, of_start, of_right_side, rounding) ||
           residual > *first * std::pow(pace, iterations - 1);
  }
};

Solved results_of(const std::string& name) {
  return {Max<>(name + "_iterations"), Max<>(name + "_residual")};
}

/// `Size` is the reduction that gives the norm.
template <class Size>
class ConjugateGradients {
 public:
  ConjugateGradients(const std::vector<Tasks>& levels, std::string name, const std::string& matrix,
                     const Equation& equation, const Convergence& convergence,
                     std::function<double(double)> finish)
      : tasks_(levels.front()),
        name_(std::move(name)),
        u_(equation.u),
        k_(Coefficients(matrix, equation).k),
        is_k_constant_(std::holds_alternative<Vec3>(equation.k)),
        convergence_(convergence),
        finish_(std::move(finish)),
        composite_(levels, matrix, equation),
        coarsest_(matrix),
        matrix_(is_composite() ? composite_.rows() : coarsest_),
        hierarchy_(multigrid_hierarchy(tasks_, equation)) {}

  void solve(const CellField<double>& f) {
    start(f);
    if (!is_k_constant_ && convergence_.smoother == Smoother::automatic) {
      iterate_points_then_slabs();
    } else {
      const Stage only{name_, size("residual"), solved_.iterations};
      iterate(only, converged(only), convergence_.smoother);
      tasks_.kernel(name_ + ": report", Repeat{}, on_few_cells(), reads(only.residual),
                    computes(solved_.residual));
    }
    take_out_mean(u_, "sum_of_u");
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level)
      average_down(level->tasks, u_);
  }

 private:
  /// A loop of iterations with one preconditioner.
  struct Stage {
    std::string name;
    Size residual;
    Max<> iterations;
  };

  Size size(const std::string& name) const { return Size(hidden(name_, name), finish_); }
  const MultigridLevel& finest() const { return hierarchy_.front(); }

  /// Some cell of this plane exists, whatever the shape of the domain.
  Where on_few_cells() const { return on(region::within({tasks_.grid().cells.sliced(2, 0, 1)})); }

  bool is_composite() const { return levels_.size() > 1; }
  bool may_have_solids() const { return !is_k_constant_ || is_composite(); }

  template <class Functor, class... Arguments>
  void on_each_level(const std::string& what, const Functor& functor,
                     const Arguments&... arguments) {
    for (CompositeLevel& level : levels_)
      level.tasks.kernel(name_ + ": " + what, functor, arguments...);
  }

  /// Returns the right side, weighted as the equations are.
  CellField<double> find_residual(const CellField<double>& f) {
    if (!is_composite()) {
      tasks_.kernel(name_ + ": start", Start{{finest().reach}},
                    reads(matrix_.coupling, finest().halo_above()), reads(matrix_.excess),
                    reads(matrix_.wall_source), reads(f), reads(u_, finest().halo()), computes(r_),
                    computes(direction_));
      return f;
    }
    const CellField<double> image = work_field<double>(name_, "image_of_u");
    CellField<double> weighted = work_field<double>(name_, "f");
    composite_.multiply(u_, image, Sum<>(hidden(name_, "curvature_of_u")));
    for (CompositeLevel& level : levels_) {
      level.tasks.kernel(name_ + ": start", StartOnLevel{level.volume}, reads(matrix_.wall_source),
                         reads(f), reads(image), computes(weighted), computes(r_),
                         computes(direction_));
    }
    return weighted;
  }

  void start(const CellField<double>& given) {
    const CellField<double> f = find_residual(given);
    if (may_have_solids()) allow_for_solids(f);
    take_out_mean(r_, "sum_at_start");
    take_out_mean(r_, "sum_left");  // After a good guess, the first may leave little but rounding.
    on_each_level("measure", MeasureStart{{convergence_.norm}}, reads(matrix_.inverse),
                  reads(matrix_.wall_source), reads(f), reads(r_), computes(of_start_),
                  computes(of_right_side_));
  }

  Until converged(const Stage& stage) const {
    const HasConverged test{convergence_};
    return may_have_solids() ? until(test, stage.residual, of_start_, of_right_side_, rounding_)
                             : until(test, stage.residual, of_start_, of_right_side_);
  }

  /// The slabs are built only if they are needed, and go on from what the points have reached.
  void iterate_points_then_slabs() {
    const Stage first{name_, size("residual"), Max<>(hidden(name_, "iterations"))};
    const HasConvergedOrStalled ends{{convergence_}};
    iterate(first,
            until(ends, first.residual, of_start_, of_right_side_, rounding_, first.iterations),
            Smoother::points);

    const Stage second{name_ + " by slabs", size("slabs.residual"),
                       Max<>(hidden(name_, "slabs.iterations"))};
    detail::Ending unless_converged = converged(first).ending();
    unless_converged.is_optional = true;
    detail::Ending taking_over = converged(second).ending();
    taking_over.takes_over = true;
    tasks_.repeat(name_ + " builds slabs", Until(unless_converged),
                  [&] { iterate(second, Until(taking_over), Smoother::slabs); });
    tasks_.kernel(name_ + ": report", Report{}, on_few_cells(), reads(first.iterations),
                  reads(first.residual), reads(second.iterations), reads(second.residual),
                  computes(solved_.iterations), computes(solved_.residual));
  }

  void allow_for_solids(const CellField<double>& f) {
    const Any has_closed_faces(hidden(name_, "has_closed_faces"));
    for (CompositeLevel& level : levels_) {
      level.tasks.kernel(name_ + ": find solids", FindSolids{level.volume}, reads(k_.x),
                         reads(k_.y), reads(k_.z), reads(matrix_.inverse), modifies(r_),
                         computes(cells_outside_solids_), computes(has_closed_faces));
    }
    on_each_level("measure", MeasureRounding{{convergence_.norm}}, reads(has_closed_faces),
                  reads(matrix_.inverse), reads(f), reads(u_), computes(rounding_));
  }

  bool is_residual(const CellField<double>& field) const { return &field == &r_; }

  /// `sum` is a reduction, or its previous result.
  template <class Result>
  void subtract_mean(const Result& sum, const CellField<double>& field) {
    if (!may_have_solids()) {
      const auto cells = static_cast<double>(tasks_.count(Centring::cell));
      tasks_.kernel(name_ + ": mean", TakeOutMean{cells}, reads(sum), modifies(field));
      return;
    }
    for (CompositeLevel& level : levels_) {
      level.tasks.kernel(
          name_ + ": mean", TakeOutMeanOutsideSolids{is_residual(field) ? level.volume : 1},
          reads(sum), reads(cells_outside_solids_), reads(matrix_.inverse), modifies(field));
    }
  }

  void take_out_mean(const CellField<double>& field, const std::string& name_of_sum) {
    const Sum<> sum(hidden(name_, name_of_sum));
    for (CompositeLevel& level : levels_) {
      if (may_have_solids()) {
        level.tasks.kernel(
            name_ + ": mean", TotalOutsideSolids{is_residual(field) ? 1 : level.volume},
            reads(matrix_.largest_excess), reads(matrix_.inverse), reads(field), computes(sum));
      } else {
        level.tasks.kernel(name_ + ": mean", Total{}, reads(matrix_.largest_excess), reads(field),
                           computes(sum));
      }
    }
    subtract_mean(sum, field);
  }

  void iterate(const Stage& stage, const Until& end, Smoother smoother) {
    Preconditioner slabs;  // They are built before the loop.
    if (smoother == Smoother::slabs) slabs = slab_cycles(name_ + ".slabs", finest(), coarsest_);
    const int most = convergence_.most_iterations;
    tasks_.repeat(
        stage.name,
        convergence_.redo ? end.or_redo_after(most, *convergence_.redo) : end.or_fail_after(most),
        [&] { declare_iteration(stage, slabs); });
  }

  /// Returns z, and computes its product with r. Without `slabs`, level 0 smooths by points.
  CellField<double> precondition(const Stage& stage, const Preconditioner& slabs, const Sum<>& rz) {
    if (!slabs && !is_composite()) return v_cycle(hierarchy_, coarsest_, name_, r_, &rz);
    const Preconditioner points = [this](const CellField<double>& r) {
      return v_cycle(hierarchy_, coarsest_, name_, r);
    };
    CellField<double> z =
        is_composite() ? composite_.cycle(stage.name, slabs ? slabs : points)(r_) : slabs(r_);
    on_each_level("dot", Dot{}, reads(r_), reads(z), computes(rz));
    return z;
  }

  void declare_iteration(const Stage& stage, const Preconditioner& slabs) {
    const Sum<> rz(hidden(stage.name, "rz"));
    const Sum<> curvature(hidden(stage.name, "curvature"));
    const Sum<> sum_of_r(hidden(stage.name, "sum_of_r"));
    const CellField<double> image = work_field<double>(stage.name, "image");
    // Rounding leaves a mean in r, which no step can remove and each would amplify.
    subtract_mean(previous(sum_of_r), r_);
    const CellField<double> z = precondition(stage, slabs, rz);
    const auto typical = reads(coarsest_.typical_row(finest()));
    if (may_have_solids()) {
      on_each_level("turn", TurnOutsideSolids{}, reads(rz), reads(previous(rz)),
                    reads(matrix_.inverse), reads(z), modifies(direction_));
    } else {
      on_each_level("turn", Turn{}, reads(rz), reads(previous(rz)), reads(z), modifies(direction_));
    }
    if (is_composite()) {
      composite_.multiply(direction_, image, curvature);
    } else {
      with_stencil(finest(), [&]<class Neighbours>(Neighbours stencil) {
        tasks_.kernel(name_ + ": multiply", Multiply<Neighbours>{stencil, finest().uniform},
                      typical, reads(matrix_.coupling, finest().halo_above()),
                      reads(matrix_.excess), reads(direction_, finest().halo()), computes(image),
                      computes(curvature));
      });
    }
    on_each_level("descend",
                  Descend{{convergence_.norm}, is_composite() ? Box{} : finest().uniform},
                  reads(rz), reads(curvature), reads(matrix_.largest_excess), typical,
                  reads(matrix_.inverse), reads(direction_), reads(image), modifies(u_),
                  modifies(r_), computes(stage.residual), computes(sum_of_r));
    tasks_.kernel(name_ + ": count", Count{}, on_few_cells(), reads(previous(stage.iterations)),
                  computes(stage.iterations));
  }

  Tasks tasks_;
  std::string name_;
  CellField<double> u_;
  FaceFields k_;
  bool is_k_constant_;
  Convergence convergence_;
  std::function<double(double)> finish_;
  CompositeMatrix composite_;
  std::vector<CompositeLevel> levels_ = composite_.levels();
  Matrix coarsest_;  ///< Of all of level 0, whatever covers it.
  Matrix matrix_;
  std::vector<MultigridLevel> hierarchy_;
  Size of_start_ = size("of_start");
  Size of_right_side_ = size("of_right_side");
  Size rounding_ = size("rounding");
  Sum<> cells_outside_solids_{hidden(name_, "cells")};
  CellField<double> r_ = work_field<double>(name_, "r");
  CellField<double> direction_ = work_field<double>(name_, "direction");
  Solved solved_ = results_of(name_);
};

}  // namespace
}  // namespace selvage::solver

namespace selvage {

Solver::Solver(Tasks tasks, std::string name, Equation equation, const Convergence& convergence)
    : tasks_(std::move(tasks)),
      name_(std::move(name)),
      equation_(std::move(equation)),
      convergence_(convergence) {
  tasks_.on_all_levels(name_ + " is set up", [&](std::vector<Tasks>& levels) {
    std::vector<solver::MultigridLevel> hierarchy =
        solver::multigrid_hierarchy(levels.front(), equation_);
    const solver::Matrix matrix(name_);
    solver::set_up(matrix, equation_, hierarchy.front());
    solver::coarsen(matrix, matrix, hierarchy);
    solver::find_typical_rows(matrix, hierarchy);
    if (levels.size() > 1) solver::CompositeMatrix(levels, name_, equation_).set_up();
  });
}

Solved Solver::solve(const CellField<double>& f, const std::string& name) const {
  Tasks(tasks_).on_all_levels(name + " on all levels", [&](std::vector<Tasks>& levels) {
    if (convergence_.norm == Convergence::Norm::l_infinity) {
      solver::ConjugateGradients<Max<>>(levels, name, name_, equation_, convergence_, nullptr)
          .solve(f);
      return;
    }
    std::function<double(double)> finish;
    if (convergence_.norm != Convergence::Norm::l1)
      finish = [](double squares) { return std::sqrt(squares); };
    solver::ConjugateGradients<Sum<>>(levels, name, name_, equation_, convergence_, finish)
        .solve(f);
  });
  return solver::results_of(name);
}

}  // namespace selvage
