// Solves a boundary element system by the method that the input and the machine call for.
#pragma once

#include "boundary_elements/galerkin_matrix.hpp"
#include "boundary_elements/settings.hpp"

namespace selvage::components::bem {

using Tiled = TiledMatrix<Complex>;

class DirectSolver {
 public:
  DirectSolver(Flow& flow, const SolverSettings& settings, std::span<const Ball> unknowns);

  /// The matrix must number the unknowns thus.
  std::span<const int> order() const { return clusters_.order(); }
  Tiled sides(const std::string& name, int count, const Entries& entries) const;

  /// Overwrites the sides with the solutions. Returns the bytes of the factor, and frees it.
  double solve(const GalerkinMatrix& matrix, const std::vector<Tiled>& sides,
               const std::string& name = "the matrix") const;
  /// The largest relative residual of a sample of columns, against entries that are not compressed.
  double residual(const GalerkinMatrix& matrix, const Entries& right_sides, const Tiled& x) const;

 private:
  int tile() const;

  Flow* flow_;
  SolverSettings settings_;
  Clusters clusters_;
};

using Sums = std::array<Complex, 2>;
/// It gets a part of a column, and where that starts. Many threads call it at once.
using Adder = std::function<void(int row, int column, std::span<const Complex>, Sums&)>;
/// Two sums for each column, on every rank.
std::vector<Sums> sum_columns(const Tiled& matrix, Adder add);

}  // namespace selvage::components::bem
