#pragma once

#include <selvage/unroll.hpp>

#include <numbers>

#include "boundary_elements/galerkin_matrix.hpp"

namespace selvage::components::radar {

/// exp(i angle), to 1e-12 and to full precision for small angles. Nearly all of the assembly's time
/// is here, and it has no branch or call, which a library's sine and cosine have.
SELVAGE_FUNCTION bem::Parts phasor(double angle) {
  constexpr double pi = std::numbers::pi;
  constexpr double rounder = 0x1.8p52;
  constexpr int terms = 8;
  const double turns = ::fma(angle, 0.5 / pi, rounder) - rounder;
  const double half = ::fma(turns, -pi, 0.5 * angle);
  const double square = half * half;
  // Taylor's series for half the angle, which is at most a right one.
  double sine = 0;
  double cosine = 0;
  double coefficient = 1.0 / 355687428096000;  // 1 / 17!
  SELVAGE_UNROLL
  for (int n = terms; n >= 0; --n) {
    sine = n == terms ? coefficient : ::fma(sine, square, coefficient);
    coefficient *= 2 * n + 1;
    cosine = n == terms ? coefficient : ::fma(cosine, square, coefficient);
    coefficient *= -2 * n;
  }
  sine *= half;
  return {::fma(-2 * sine, sine, 1), 2 * sine * cosine};
}

}  // namespace selvage::components::radar
