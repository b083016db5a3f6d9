// The matrix of the boundary integral equation.
#pragma once

#include "boundary_elements/galerkin_matrix.hpp"
#include "boundary_elements/surface.hpp"

namespace selvage::components::bem {

/// Galerkin's method with a constant source on each triangle. An entry is the mean of exp(ikr) / r
/// over the points of two triangles, so the matrix is complex symmetric, to the last bit.
class SingleLayer : public GalerkinMatrix {
 public:
  SingleLayer(Surface surface, double wavenumber);

  /// Two triangles whose balls do not meet have a smooth formula.
  static std::vector<Ball> balls_of(const Surface& surface);

  /// For each triangle from `row` on, the mean of the plane waves that come from these directions.
  /// That is also what a unit source on it radiates towards them.
  void fill_waves(int row, std::span<const Vec3> directions, MatrixView<Complex> block) const;

 private:
  void integrate(std::span<NearEntry> entries) const override;
  void fill_wave(int row, Vec3 wave, int count, double* __restrict parts) const;
  Complex near_entry(int row, int column) const;

  Surface surface_;
  double wavenumber_;
};

}  // namespace selvage::components::bem
