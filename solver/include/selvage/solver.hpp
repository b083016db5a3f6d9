/// @file
/// A linear solver for cell fields: conjugate gradients with a multigrid preconditioner, as tasks.
#pragma once

#include <selvage/tasks.hpp>

#include <variant>

namespace selvage {

/// A coefficient with a value on each face of the cells. The component's tasks compute the fields.
struct FaceFields {
  XFaceField<double> x;  ///< On the faces normal to x.
  YFaceField<double> y;  ///< On the faces normal to y.
  ZFaceField<double> z;  ///< On the faces normal to z.
};

/// The equation `a u - div(k grad u) = f` on the cells, with a 7-point stencil. Neither coefficient
/// may be negative.
struct Equation {
  /// The unknown. Its walls, with the input's overrides, are the boundary conditions.
  CellField<double> u;
  /// A constant for each axis, or a value on each face, those of the boundary included.
  std::variant<Vec3, FaceFields> k = Vec3::filled(1);
  /// A constant, or a value in each cell.
  std::variant<double, CellField<double>> a = 0.0;
};

/// How a solve converges, and when it ends.
struct Convergence {
  /// How the residual r is measured. "Diagonal" is that of the matrix.
  enum class Norm : std::uint8_t {
    residual,    ///< The 2-norm of r, as in hypre.
    l2,          ///< The root of the sum of r^2 / diagonal.
    l1,          ///< The sum of |r| / diagonal.
    l_infinity,  ///< The maximum of |r| / diagonal.
  };
  /// What the tolerance is relative to.
  enum class RelativeTo : std::uint8_t {
    start,       ///< The norm of the initial residual.
    right_side,  ///< The norm of f.
    nothing,     ///< The tolerance is absolute.
  };

  /// What the multigrid preconditioner smooths.
  enum class Smoother : std::uint8_t {
    automatic,  ///< `points`. With `FaceFields`, `slabs` take over if those converge slowly.
    points,     ///< Single cells: for a k that is constant, or smooth and alike along all axes.
    slabs,      ///< Lines and planes, which cost more: for anisotropy, jumps and solid cells.
  };

  /// A solve ends when the norm of the residual has fallen to this.
  double tolerance = 1e-8;
  /// A solve that needs more iterations ends the run with status 1.
  int most_iterations = 75;
  /// How the residual is measured.
  Norm norm = Norm::l2;
  /// What `tolerance` is relative to.
  RelativeTo relative_to = RelativeTo::start;
  /// A solve that starts with a residual below this ends after one iteration.
  double initial_tolerance = 0;
  /// The kind of preconditioner.
  Smoother smoother = Smoother::automatic;
  /// If set, a solve that needs too many iterations rejects the step, and does not end the run.
  std::optional<RedoRule> redo = std::nullopt;
};

/// Reads Uintah's top-level `<Solver>`, and the `<Parameters variable="...">` in it or in `block`.
/// `smoother` is the default of that tag.
Convergence read_convergence(const Input& block, const std::string& variable,
                             Convergence::Smoother smoother = Convergence::Smoother::automatic);

/// The reductions that a solve computes. Later tasks can read them, and the input can save them.
struct Solved {
  Max<> iterations;  ///< The number of iterations, saved as NAME_iterations.
  Max<> residual;    ///< The final residual, saved as NAME_residual.
};

/// Declares the tasks that solve an `Equation`. Use it only within the call of `initialize` or
/// `advance` that made it.
///
/// On a refined grid there is one equation, on the cells of all levels that no finer one covers.
/// Its constructor, `solve` and `flux` each act as a call of `Tasks::on_all_levels`.
class Solver {
 public:
  /// Declares the tasks that build the matrix on all levels of the multigrid hierarchy.
  Solver(Tasks tasks, std::string name, Equation equation, const Convergence& convergence = {});

  /// Declares a loop that modifies u, starting from its present values. If neither a Dirichlet wall
  /// nor `a` makes the solution unique, the mean of f is subtracted, and u gets a mean of zero.
  /// A cell with a = 0 and k = 0 on all its faces is solid: u stays as it is there, whatever f is.
  Solved solve(const CellField<double>& f) const { return solve(f, name_); }
  /// Each further solve with the same matrix needs a name of its own.
  Solved solve(const CellField<double>& f, const std::string& name) const;

  /// Declares the tasks that compute `-k grad u` on all faces, from the present values of u. These
  /// are the fluxes that the equation balances, also where a refined level ends.
  void flux(const FaceFields& result) const;

 private:
  Tasks tasks_;
  std::string name_;
  Equation equation_;
  Convergence convergence_;
};

}  // namespace selvage
