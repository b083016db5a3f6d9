// The electric field integral equation, by Galerkin's method with RWG functions.
#pragma once

#include "boundary_elements/galerkin_matrix.hpp"
#include "rcs/conductor.hpp"

namespace selvage::components::radar {

/// The functions at one frequency, with lengths in radians of the wave.
struct Basis {
  Basis(const Conductor& conductor, double wavenumber);

  std::vector<Ball> balls() const;
  void renumber(std::span<const int> order);

  bem::Surface triangles;  ///< The conductor's elements, and then the absorbers.
  int elements;
  std::vector<Rwg> functions;
};

/// A plane wave, or a receiver.
struct Wave {
  Vec3 towards;  ///< The radar.
  Vec3 field;
};

/// An entry is the integral of (f.g - div f div g) exp(ir) / r, which is 4 pi i / eta times the
/// mutual impedance of f and g.
class ImpedanceMatrix : public bem::GalerkinMatrix {
 public:
  explicit ImpedanceMatrix(Basis basis);

  const Basis& basis() const { return basis_; }
  /// For each function from `row` on, its integral with each wave's field. That is also what it
  /// radiates to such a receiver.
  void fill_waves(int row, std::span<const Wave> waves, MatrixView<Complex> block) const;

 private:
  void integrate(std::span<bem::NearEntry> entries) const override;
  void fill_wave(int row, Wave wave, int count, double* __restrict parts) const;

  Basis basis_;
};

/// Each function has this many points, and at each a place and a current.
inline constexpr int points_of_function = 6;
inline constexpr int fields_of_point = 6;
bem::FarFormula distant_functions();

}  // namespace selvage::components::radar
