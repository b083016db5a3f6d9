// Conjugate gradients with a multigrid preconditioner, as tasks.
#pragma once

#include <selvage/tasks.hpp>

#include <variant>

namespace selvage {

/// A coefficient on the faces of the cells.
struct FaceFields {
  XFaceField<double> x;
  YFaceField<double> y;
  ZFaceField<double> z;
};

/// a u - div(k grad u) = f on the cells, in 7 points. Neither coefficient may be negative.
struct Equation {
  /// Its walls, as the input overrides them, are the boundary conditions.
  CellField<double> u;
  /// A constant for each axis, or a value on each face, those of the boundary included.
  std::variant<Vec3, FaceFields> k = Vec3::filled(1);
  std::variant<double, CellField<double>> a = 0.0;
};

/// When a solve ends. The defaults are those of Uintah's `CGSolver`.
struct Convergence {
  enum class Norm : std::uint8_t {
    residual,    ///< The 2-norm of r, as in hypre.
    l2,          ///< The root of the sum of r^2 / diagonal.
    l1,          ///< The sum of |r| / diagonal.
    l_infinity,  ///< The largest of those.
  };
  enum class RelativeTo : std::uint8_t { start, right_side, nothing };

  double tolerance = 1e-8;
  int most_iterations = 75;
  Norm norm = Norm::l2;
  RelativeTo relative_to = RelativeTo::start;
  /// A solve that starts with a residual below this ends after one iteration.
  double initial_tolerance = 1e-15;
};

/// From Uintah's top-level `<Solver>`, and the `<Parameters variable="...">` in `block`.
Convergence read_convergence(const Input& block, const std::string& variable);

class Solver {
 public:
  Solver(Equation equation, const Convergence& convergence)
      : equation_(std::move(equation)), convergence_(convergence) {}

  /// Declares the tasks that build the matrix on all grids: in `initialize` if the coefficients
  /// never change, and otherwise before each step's first `solve`.
  void set_up(Tasks& tasks) const;

  /// Declares a loop that modifies u, from its present values as the guess. Each solve of a step
  /// needs a name of its own, and offers the reductions NAME_iterations and NAME_residual.
  ///
  /// If nothing fixes the level of u, the mean of f is taken out, and u gets a mean of zero.
  void solve(Tasks& tasks, const std::string& name, const CellField<double>& f) const;

 private:
  Equation equation_;
  Convergence convergence_;
};

}  // namespace selvage
