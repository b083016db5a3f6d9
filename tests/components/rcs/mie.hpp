// The exact fields of a conducting sphere of radius 1 (Bohren and Huffman, 1983, chapter 4).
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <utility>

namespace selvage::test {

class Mie {
 public:
  explicit Mie(double wavenumber) : k_(wavenumber) {}

  /// In dBsm, with the electric field normal to the plane of scattering and then within it. The
  /// angle is from the radar.
  std::array<double, 2> cross_sections(double angle) const {
    const auto sums = sum(angle, [](int /*n*/, Number wave, Number slope) {
      return std::array{slope.real() / slope, wave.real() / wave};
    });
    const auto in_dbsm = [&](Number s) { return 10 * std::log10(4 * pi * std::norm(s / k_)); };
    return {in_dbsm(sums[0]), in_dbsm(sums[1])};
  }

  /// The magnitude in A/m, at a place that is turned by `azimuth` from the electric field.
  double current(double angle, double azimuth) const {
    const auto sums = sum(angle, [](int n, Number wave, Number slope) {
      const Number turn = std::pow(Number(0, 1), n);
      return std::array{Number(0, -1) * turn / slope, turn / wave};
    });
    return std::hypot(std::abs(sums[0]) * std::sin(azimuth),
                      std::abs(sums[1]) * std::cos(azimuth)) /
           (376.7303 * k_);
  }

 private:
  using Number = std::complex<double>;
  static constexpr double pi = std::numbers::pi;

  /// `terms` gives the two coefficients from the Riccati-Hankel function and its slope.
  template <class Terms>
  std::array<Number, 2> sum(double angle, const Terms& terms) const {
    const auto wave = [&](unsigned n) {
      return k_ * Number(std::sph_bessel(n, k_), std::sph_neumann(n, k_));
    };
    const double cosine = -std::cos(angle);
    std::array<Number, 2> sums{};
    double before = 0;
    double p = 1;
    for (int n = 1; n < k_ + 12; ++n) {
      const double t = n * cosine * p - (n + 1) * before;
      const auto [a, b] = terms(n, wave(n), wave(n - 1) - n / k_ * wave(n));
      const double weight = (2.0 * n + 1) / (n * (n + 1.0));
      sums = {sums[0] + weight * (a * p + b * t), sums[1] + weight * (a * t + b * p)};
      before = std::exchange(p, ((2 * n + 1) * cosine * p - (n + 1) * before) / n);
    }
    return sums;
  }

  double k_;
};

}  // namespace selvage::test
