#include <cmath>

#include "multigrid.hpp"

namespace selvage::solver {
namespace {

using Norm = Convergence::Norm;

/// A cell's part in a norm.
struct Measure {
  Norm norm;

  KOKKOS_FUNCTION double operator()(double r, double diagonal) const {
    const double scaled = norm != Norm::residual && diagonal > 0 ? r / diagonal : r;
    return norm == Norm::residual || norm == Norm::l2 ? r * scaled : std::abs(scaled);
  }
};

/// What a singular system takes out of each cell.
struct Mean {
  double cells;
  KOKKOS_FUNCTION double operator()(double sum, double largest_excess) const {
    return largest_excess == 0 ? sum / cells : 0;
  }
};

struct Total {
  KOKKOS_FUNCTION void operator()(Point p, In<double> field, double& sum) const { sum = field[p]; }
};

struct TakeOutMean {
  Mean mean;
  KOKKOS_FUNCTION void operator()(Point p, double sum, double largest_excess,
                                  InOut<double> field) const {
    field[p] -= mean(sum, largest_excess);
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
  KOKKOS_FUNCTION void operator()(Point p, In<double> diagonal, In<double> wall_source,
                                  In<double> f, In<double> r, double& of_start,
                                  double& of_right_side) const {
    of_start = measure(r[p], diagonal[p]);
    of_right_side = measure(f[p] + wall_source[p], diagonal[p]);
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
  KOKKOS_FUNCTION void operator()(Point p, double rz, double curvature, In<double> diagonal,
                                  In<double> direction, In<double> image, InOut<double> u,
                                  InOut<double> r, double& residual) const {
    const double length = quotient(rz, curvature);
    const double left = r[p] - length * image[p];
    residual = measure(left, diagonal[p]);
    u[p] += length * direction[p];
    r[p] = left;
  }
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
    return residual <= wanted.tolerance * scale || of_start < wanted.initial_tolerance;
  }
};

class ConjugateGradients {
 public:
  ConjugateGradients(Tasks& tasks, std::string name, const Equation& equation,
                     const Convergence& convergence)
      : tasks_(tasks),
        name_(std::move(name)),
        u_(equation.u),
        convergence_(convergence),
        matrix_(equation),
        ladder_(ladder_of(tasks, equation)) {}

  /// `Size` is the reduction that gives the norm.
  template <class Size>
  void solve(const CellField<double>& f, const std::function<double(double)>& finish) {
    const Rung& finest = ladder_.front();
    const Size residual(name_ + "_residual", finish);
    const Size of_start(hidden("of_start"), finish);
    const Size of_right_side(hidden("of_right_side"), finish);
    tasks_.kernel(name_ + ": start", Start{{finest.reach}},
                  reads(matrix_.coupling, finest.halo_above()), reads(matrix_.excess),
                  reads(matrix_.wall_source), reads(f), reads(u_, finest.halo()), computes(r_),
                  computes(direction_));
    take_out_mean(r_, Sum<>(hidden("sum_of_r")));
    tasks_.kernel(name_ + ": measure", MeasureStart{{convergence_.norm}}, reads(matrix_.diagonal),
                  reads(matrix_.wall_source), reads(f), reads(r_), computes(of_start),
                  computes(of_right_side));
    const Until converged = until(HasConverged{convergence_}, residual, of_start, of_right_side);
    tasks_.repeat(name_, converged.at_most(convergence_.most_iterations),
                  [&] { iterate(residual); });
    take_out_mean(u_, Sum<>(hidden("sum_of_u")));
  }

 private:
  std::string hidden(const std::string& what) const { return "." + name_ + "." + what; }

  void take_out_mean(const CellField<double>& field, const Sum<>& sum) {
    const Mean mean{static_cast<double>(tasks_.count(Centring::cell))};
    tasks_.kernel(name_ + ": mean", Total{}, reads(field), computes(sum));
    tasks_.kernel(name_ + ": mean", TakeOutMean{mean}, reads(sum), reads(matrix_.largest_excess),
                  modifies(field));
  }

  template <class Size>
  void iterate(const Size& residual) {
    const Rung& finest = ladder_.front();
    const Sum<> rz(hidden("rz"));
    const Sum<> curvature(hidden("curvature"));
    const CellField<double> image = work_field<double>(name_, "image");

    const CellField<double> z = v_cycle(ladder_, matrix_, name_, r_);
    tasks_.kernel(name_ + ": dot", Dot{}, reads(r_), reads(z), computes(rz));
    tasks_.kernel(name_ + ": turn", Turn{}, reads(rz), reads(previous(rz)), reads(z),
                  modifies(direction_));
    tasks_.kernel(name_ + ": multiply", Multiply{{finest.reach}},
                  reads(matrix_.coupling, finest.halo_above()), reads(matrix_.excess),
                  reads(direction_, finest.halo()), computes(image), computes(curvature));
    tasks_.kernel(name_ + ": descend", Descend{{convergence_.norm}}, reads(rz), reads(curvature),
                  reads(matrix_.diagonal), reads(direction_), reads(image), modifies(u_),
                  modifies(r_), computes(residual));

    const Max<> iterations(name_ + "_iterations");
    const Box& cells = tasks_.grid().cells;
    // Some cell of this plane exists, whatever the shape of the domain.
    tasks_.kernel(name_ + ": count", Count{}, on(region::within({cells.sliced(2, 0, 1)})),
                  reads(previous(iterations)), computes(iterations));
  }

  Tasks& tasks_;
  std::string name_;
  CellField<double> u_;
  Convergence convergence_;
  Matrix matrix_;
  std::vector<Rung> ladder_;
  CellField<double> r_ = work_field<double>(name_, "r");
  CellField<double> direction_ = work_field<double>(name_, "direction");
};

}  // namespace
}  // namespace selvage::solver

void selvage::Solver::solve(Tasks& tasks, const std::string& name,
                            const CellField<double>& f) const {
  using Norm = Convergence::Norm;
  solver::ConjugateGradients method(tasks, name, equation_, convergence_);
  if (convergence_.norm == Norm::l_infinity) {
    method.solve<Max<>>(f, nullptr);
  } else if (convergence_.norm == Norm::l1) {
    method.solve<Sum<>>(f, nullptr);
  } else {
    method.solve<Sum<>>(f, [](double squares) { return std::sqrt(squares); });
  }
}
