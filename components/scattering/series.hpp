// The exact field of a sound-soft sphere.
#pragma once

#include <selvage/matrix_view.hpp>

#include <optional>
#include <vector>

namespace selvage::components::bem {

class SphereSeries {
 public:
  SphereSeries(double radius, double wavenumber);

  /// f of the scattered wave f exp(ikr) / r, by the cosine of its angle with the incident wave.
  Complex amplitude(double cosine) const;

 private:
  std::vector<Complex> coefficients_;  // of the Legendre polynomials
};

/// A value of wavenumber times radius, within `fraction` of `size`, at which the inside resonates.
std::optional<double> sphere_resonance_near(double size, double fraction);

}  // namespace selvage::components::bem
