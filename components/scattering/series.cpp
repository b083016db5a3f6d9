#include "series.hpp"

#include <cmath>

namespace selvage::components::bem {

SphereSeries::SphereSeries(double radius, double wavenumber) {
  const double size = wavenumber * radius;
  // In closed form, since the library's functions fail for a tiny sphere, which has only this term.
  coefficients_.push_back(-std::sin(size) / wavenumber * std::polar(1.0, -size));
  for (unsigned n = 1;; ++n) {
    const double bessel = std::sph_bessel(n, size);
    const Complex ratio = bessel / Complex(bessel, std::sph_neumann(n, size));
    if (n > size && !(std::abs(ratio) > 1e-17 * std::min(size, 1.0))) break;
    coefficients_.push_back(Complex(0, (2 * n + 1) / wavenumber) * ratio);
  }
}

Complex SphereSeries::amplitude(double cosine) const {
  Complex sum = 0;
  double legendre = 1;
  double before = 0;
  double n = 0;
  for (const Complex& coefficient : coefficients_) {
    sum += coefficient * legendre;
    const double next = ((2 * n + 1) * cosine * legendre - n * before) / (n + 1);
    before = legendre;
    legendre = next;
    ++n;
  }
  return sum;
}

/// They are the zeros of the spherical Bessel functions, which lie above each one's order.
std::optional<double> sphere_resonance_near(double size, double fraction) {
  const double low = size * (1 - fraction);
  const double high = size * (1 + fraction);
  for (unsigned n = 0; n < high; ++n) {
    const double below = std::sph_bessel(n, low);
    const double above = std::sph_bessel(n, high);
    if (below * above < 0) return low + (high - low) * below / (below - above);
  }
  return std::nullopt;
}

}  // namespace selvage::components::bem
