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

/// When a solve ends.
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
  double initial_tolerance = 0;
};

/// From Uintah's top-level `<Solver>`, and the `<Parameters variable="...">` in `block`.
Convergence read_convergence(const Input& block, const std::string& variable);

/// What a solve offers to later tasks and to the output, as NAME_iterations and NAME_residual.
struct Solved {
  Max<> iterations;
  Max<> residual;
};

/// It serves the call of `initialize` or `advance` that made it.
class Solver {
 public:
  /// Declares the tasks that build the matrix on all grids.
  Solver(const Tasks& tasks, std::string name, Equation equation,
         const Convergence& convergence = {});

  /// Declares a loop that modifies u, from its present values as the guess. If nothing fixes the
  /// level of u, the mean of f is taken out, and u gets a mean of zero.
  Solved solve(const CellField<double>& f) const { return solve(f, name_); }
  /// Each further solve with the same matrix needs a name of its own.
  Solved solve(const CellField<double>& f, const std::string& name) const;

 private:
  Tasks tasks_;
  std::string name_;
  Equation equation_;
  Convergence convergence_;
};

}  // namespace selvage
