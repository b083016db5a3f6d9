// The matrix of the boundary integral equation.
#pragma once

#include <selvage/matrix_view.hpp>

#include <span>

#include "surface.hpp"

namespace selvage::components::bem {

/// Galerkin's method with a constant source on each triangle. An entry is the mean of exp(ikr) / r
/// over the points of two triangles, so the matrix is complex symmetric, to the last bit.
class SingleLayer {
 public:
  SingleLayer(Surface surface, double wavenumber);

  /// Two triangles whose centres are farther apart than the sum of this have a smooth formula.
  static double reach(const Triangle& triangle) { return 1.75 * triangle.radius(); }

  int size() const { return static_cast<int>(surface_.size()); }

  /// The entries from (row, column) on.
  void fill(int row, int column, MatrixView<Complex> block) const;

  /// For each triangle from `row` on, the mean of the plane waves that come from these directions.
  /// That is also what a unit source on it radiates towards them.
  void fill_waves(int row, std::span<const Vec3> directions, MatrixView<Complex> block) const;

 private:
  int fill_as_distant(int row, int column, int count, double* __restrict parts) const;
  void fill_wave(int row, Vec3 wave, int count, double* __restrict parts) const;
  Complex near_entry(int row, int column) const;

  Surface surface_;
  double wavenumber_;
  // By component, so that a column is one vector loop.
  std::array<std::vector<double>, 3> centres_;
  std::array<std::vector<double>, 6> spreads_;  // Covariances: xx, yy, zz, xy, yz and zx.
  std::vector<double> reaches_;
};

}  // namespace selvage::components::bem
