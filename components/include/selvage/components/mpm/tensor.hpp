/// @file
/// The algebra of 3 x 3 tensors, for the material models of `mpm`.
#pragma once

#include <selvage/geometry.hpp>
#include <selvage/math.hpp>

/// The material point method.
namespace selvage::components::solids {

/// Its components, row by row. `dot` of two is their double contraction.
using Tensor = Vec<double, 9>;

/// The identity, times a number.
constexpr Tensor diagonal(double value) { return {value, 0, 0, 0, value, 0, 0, 0, value}; }
/// The sum of the diagonal.
constexpr double trace(const Tensor& a) { return a[0] + a[4] + a[8]; }
/// The tensor less its mean on the diagonal.
constexpr Tensor deviator(const Tensor& a) { return a - diagonal(trace(a) * (1.0 / 3)); }
/// The transpose.
constexpr Tensor transposed(const Tensor& a) {
  return {a[0], a[3], a[6], a[1], a[4], a[7], a[2], a[5], a[8]};
}
/// The symmetric part.
constexpr Tensor symmetric(const Tensor& a) { return 0.5 * (a + transposed(a)); }
/// One column, counted from 0.
constexpr Vec3 column_of(const Tensor& a, int n) { return {a[n], a[3 + n], a[6 + n]}; }

/// The determinant.
constexpr double determinant(const Tensor& a) {
  return a[0] * (a[4] * a[8] - a[5] * a[7]) - a[1] * (a[3] * a[8] - a[5] * a[6]) +
         a[2] * (a[3] * a[7] - a[4] * a[6]);
}

/// The transpose of the inverse.
constexpr Tensor inverse_transposed(const Tensor& a) {
  const Tensor cofactors{
      a[4] * a[8] - a[5] * a[7], a[5] * a[6] - a[3] * a[8], a[3] * a[7] - a[4] * a[6],
      a[2] * a[7] - a[1] * a[8], a[0] * a[8] - a[2] * a[6], a[1] * a[6] - a[0] * a[7],
      a[1] * a[5] - a[2] * a[4], a[2] * a[3] - a[0] * a[5], a[0] * a[4] - a[1] * a[3]};
  return cofactors * (1 / (a[0] * cofactors[0] + a[1] * cofactors[1] + a[2] * cofactors[2]));
}

/// The length of a vector, or the Frobenius norm of a tensor.
template <int N>
SELVAGE_FUNCTION double norm(const Vec<double, N>& a) {
  return std::sqrt(dot(a, a));
}

///@{
/// The matrix product, with a tensor or with a vector.
SELVAGE_FUNCTION Tensor product(const Tensor& a, const Tensor& b) {
  Tensor result{};
  SELVAGE_UNROLL
  for (int n = 0; n < 9; ++n) {
    const int row = n / 3 * 3;
    result[n] = a[row] * b[n % 3] + a[row + 1] * b[n % 3 + 3] + a[row + 2] * b[n % 3 + 6];
  }
  return result;
}
constexpr Vec3 product(const Tensor& a, const Vec3& v) {
  return {a[0] * v[0] + a[1] * v[1] + a[2] * v[2], a[3] * v[0] + a[4] * v[1] + a[5] * v[2],
          a[6] * v[0] + a[7] * v[1] + a[8] * v[2]};
}
///@}

/// Q A Q^T of a symmetric A. The result is exactly symmetric.
SELVAGE_FUNCTION Tensor transformed(const Tensor& q, const Tensor& a) {
  const Tensor b = product(product(q, a), transposed(q));
  return {b[0], b[1], b[2], b[1], b[4], b[5], b[2], b[5], b[8]};
}

/// The rotation R of the polar decomposition F = R U, by Newton's method.
SELVAGE_FUNCTION Tensor rotation_of(Tensor f) {
  for (int pass = 0; pass < 100; ++pass) {
    const Tensor change = 0.5 * (inverse_transposed(f) - f);
    f += change;
    if (!(dot(change, change) > 1e-15)) break;  // The next would be half of this square.
  }
  return f;
}

/// The tensor that takes v to the vector product of `axis` and v.
constexpr Tensor spin_about(const Vec3& axis) {
  return {0, -axis[2], axis[1], axis[2], 0, -axis[0], -axis[1], axis[0], 0};
}

/// The rotation about a vector, by its length in radians.
SELVAGE_FUNCTION Tensor rotation_by(const Vec3& turn) {
  const double angle = norm(turn);
  if (angle == 0) return diagonal(1);
  const Tensor spin = spin_about(turn * (1 / angle));
  const double half = math::sin(angle / 2);
  return diagonal(1) + math::sin(angle) * spin + 2 * half * half * product(spin, spin);
}

/// The eigenvalues of a symmetric tensor, from the largest down.
SELVAGE_FUNCTION Vec3 principal_values(const Tensor& a) {
  const double mean = trace(a) / 3;
  const double radius = norm(deviator(a)) * std::sqrt(2.0 / 3);
  if (radius == 0) return Vec3::filled(mean);
  const double cosine = 4 * determinant(deviator(a) * (1 / radius));
  const double angle = std::acos(math::max(-1, math::min(1, cosine))) / 3;
  const double first = radius * math::cos(angle);
  const double last = radius * math::cos(angle + 2.0943951023931955);
  return {mean + first, mean - first - last, mean + last};
}

}  // namespace selvage::components::solids
