#include <algorithm>
#include <cmath>

#include "solver/multigrid.hpp"

namespace selvage::solver {
namespace {

using Norm = Convergence::Norm;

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

struct Start {
  Stencil stencil;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<double> excess,
                                  In<double> wall_source, In<double> f, In<double> u, Out<double> r,
                                  Out<double> direction) const {
    r[p] = f[p] + wall_source[p] - product(stencil, p, coupling, excess[p], u);
    direction[p] = 0;
  }
};

struct MeasureStart {
  Measure measure;
  KOKKOS_FUNCTION void operator()(Point p, In<double> inverse, In<double> wall_source, In<double> f,
                                  In<double> r, double& of_start, double& of_right_side) const {
    of_start = measure(r[p], inverse[p]);
    of_right_side = measure(f[p] + wall_source[p], inverse[p]);
  }
};

struct Dot {
  KOKKOS_FUNCTION void operator()(Point p, In<double> a, In<double> b, double& sum) const {
    sum = a[p] * b[p];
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

struct Multiply {
  Stencil stencil;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> coupling, In<double> excess,
                                  In<double> direction, Out<double> image,
                                  double& curvature) const {
    const double value = product(stencil, p, coupling, excess[p], direction);
    curvature = value * direction[p];
    image[p] = value;
  }
};

struct Descend {
  Measure measure;
  KOKKOS_FUNCTION void operator()(Point p, double rz, double curvature, double largest_excess,
                                  In<double> inverse, In<double> direction, In<double> image,
                                  InOut<double> u, InOut<double> r, double& residual,
                                  double& sum) const {
    const double length = quotient(rz, curvature);
    const double left = r[p] - length * image[p];
    residual = measure(left, inverse[p]);
    sum = if_singular(largest_excess, left);
    u[p] += length * direction[p];
    r[p] = left;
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

  bool operator()(double residual, double of_start, double of_right_side) const {
    using enum Convergence::RelativeTo;
    double scale = wanted.relative_to == nothing ? 1 : of_start;
    if (wanted.relative_to == right_side && of_right_side > 0) scale = of_right_side;
    constexpr double underflow = 1e-140;  // The products of such residuals are lost.
    return residual <= std::max(wanted.tolerance * scale, underflow) ||
           of_start < wanted.initial_tolerance;
  }
};

class ConjugateGradients {
 public:
  ConjugateGradients(const Tasks& tasks, std::string name, Matrix matrix, const Equation& equation,
                     const Convergence& convergence)
      : tasks_(tasks),
        name_(std::move(name)),
        u_(equation.u),
        convergence_(convergence),
        matrix_(std::move(matrix)),
        hierarchy_(multigrid_hierarchy(tasks, equation)) {}

  /// `Size` is the reduction that gives the norm.
  template <class Size>
  Solved solve(const CellField<double>& f, const std::function<double(double)>& finish) {
    const MultigridLevel& finest = hierarchy_.front();
    const Size residual(hidden(name_, "residual"), finish);
    const Size of_start(hidden(name_, "of_start"), finish);
    const Size of_right_side(hidden(name_, "of_right_side"), finish);
    tasks_.kernel(name_ + ": start", Start{{finest.reach}},
                  reads(matrix_.coupling, finest.halo_above()), reads(matrix_.excess),
                  reads(matrix_.wall_source), reads(f), reads(u_, finest.halo()), computes(r_),
                  computes(direction_));
    take_out_mean(r_, "sum_at_start");
    take_out_mean(r_, "sum_left");  // After a good guess, the first may leave little but rounding.
    tasks_.kernel(name_ + ": measure", MeasureStart{{convergence_.norm}}, reads(matrix_.inverse),
                  reads(matrix_.wall_source), reads(f), reads(r_), computes(of_start),
                  computes(of_right_side));
    const Until converged = until(HasConverged{convergence_}, residual, of_start, of_right_side);
    tasks_.repeat(name_, converged.or_fail_after(convergence_.most_iterations),
                  [&] { iterate(residual); });
    take_out_mean(u_, "sum_of_u");
    tasks_.kernel(name_ + ": report", Repeat{}, on_few_cells(), reads(residual),
                  computes(solved_.residual));
    return solved_;
  }

 private:
  /// Some cell of this plane exists, whatever the shape of the domain.
  Where on_few_cells() const { return on(region::within({tasks_.grid().cells.sliced(2, 0, 1)})); }

  TakeOutMean mean_taker() const { return {static_cast<double>(tasks_.count(Centring::cell))}; }

  void take_out_mean(const CellField<double>& field, const std::string& name_of_sum) {
    const Sum<> sum(hidden(name_, name_of_sum));
    tasks_.kernel(name_ + ": mean", Total{}, reads(matrix_.largest_excess), reads(field),
                  computes(sum));
    tasks_.kernel(name_ + ": mean", mean_taker(), reads(sum), modifies(field));
  }

  template <class Size>
  void iterate(const Size& residual) {
    const MultigridLevel& finest = hierarchy_.front();
    const Sum<> rz(hidden(name_, "rz"));
    const Sum<> curvature(hidden(name_, "curvature"));
    const Sum<> sum_of_r(hidden(name_, "sum_of_r"));
    const CellField<double> image = work_field<double>(name_, "image");

    // Rounding leaves a mean in r, which no step can remove and each would amplify.
    tasks_.kernel(name_ + ": mean", mean_taker(), reads(previous(sum_of_r)), modifies(r_));
    const CellField<double> z = v_cycle(hierarchy_, matrix_, name_, r_);
    tasks_.kernel(name_ + ": dot", Dot{}, reads(r_), reads(z), computes(rz));
    tasks_.kernel(name_ + ": turn", Turn{}, reads(rz), reads(previous(rz)), reads(z),
                  modifies(direction_));
    tasks_.kernel(name_ + ": multiply", Multiply{{finest.reach}},
                  reads(matrix_.coupling, finest.halo_above()), reads(matrix_.excess),
                  reads(direction_, finest.halo()), computes(image), computes(curvature));
    tasks_.kernel(name_ + ": descend", Descend{{convergence_.norm}}, reads(rz), reads(curvature),
                  reads(matrix_.largest_excess), reads(matrix_.inverse), reads(direction_),
                  reads(image), modifies(u_), modifies(r_), computes(residual), computes(sum_of_r));
    tasks_.kernel(name_ + ": count", Count{}, on_few_cells(), reads(previous(solved_.iterations)),
                  computes(solved_.iterations));
  }

  Tasks tasks_;
  std::string name_;
  CellField<double> u_;
  Convergence convergence_;
  Matrix matrix_;
  std::vector<MultigridLevel> hierarchy_;
  CellField<double> r_ = work_field<double>(name_, "r");
  CellField<double> direction_ = work_field<double>(name_, "direction");
  Solved solved_{Max<>(name_ + "_iterations"), Max<>(name_ + "_residual")};
};

}  // namespace
}  // namespace selvage::solver

namespace selvage {

Solver::Solver(const Tasks& tasks, std::string name, Equation equation,
               const Convergence& convergence)
    : tasks_(tasks),
      name_(std::move(name)),
      equation_(std::move(equation)),
      convergence_(convergence) {
  std::vector<solver::MultigridLevel> hierarchy = solver::multigrid_hierarchy(tasks, equation_);
  solver::set_up(solver::Matrix(name_), equation_, hierarchy);
}

Solved Solver::solve(const CellField<double>& f, const std::string& name) const {
  solver::ConjugateGradients method(tasks_, name, solver::Matrix(name_), equation_, convergence_);
  if (convergence_.norm == Convergence::Norm::l_infinity) return method.solve<Max<>>(f, nullptr);
  if (convergence_.norm == Convergence::Norm::l1) return method.solve<Sum<>>(f, nullptr);
  return method.solve<Sum<>>(f, [](double squares) { return std::sqrt(squares); });
}

}  // namespace selvage
