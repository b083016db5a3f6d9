// 3 x 3 tensors, row by row.
#pragma once

#include <selvage/geometry.hpp>
#include <selvage/intrinsics.hpp>

namespace selvage::components::solids {

using Tensor = Vec<double, 9>;

constexpr Tensor diagonal(double value) { return {value, 0, 0, 0, value, 0, 0, 0, value}; }
constexpr double trace(const Tensor& a) { return a[0] + a[4] + a[8]; }

constexpr double determinant(const Tensor& a) {
  return a[0] * (a[4] * a[8] - a[5] * a[7]) - a[1] * (a[3] * a[8] - a[5] * a[6]) +
         a[2] * (a[3] * a[7] - a[4] * a[6]);
}

constexpr Tensor transposed(const Tensor& a) {
  return {a[0], a[3], a[6], a[1], a[4], a[7], a[2], a[5], a[8]};
}

SELVAGE_FUNCTION Tensor product(const Tensor& a, const Tensor& b) {
  Tensor result{};
  SELVAGE_UNROLL
  for (int n = 0; n < 9; ++n) {
    const int row = n / 3 * 3;
    result[n] = a[row] * b[n % 3] + a[row + 1] * b[n % 3 + 3] + a[row + 2] * b[n % 3 + 6];
  }
  return result;
}

}  // namespace selvage::components::solids
