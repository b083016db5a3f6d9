// Kernels for one core. Any dimension may be 0.
#pragma once

#include <optional>

#include "dense/kernels.hpp"

namespace selvage::dense {

/// c = alpha op(a) op(b) + beta c
template <class T>
void gemm(Scalar<T> alpha, Operand<T> a, Op op_a, Operand<T> b, Op op_b, Scalar<T> beta,
          MatrixView<T> c);

/// c = alpha a a^T + beta c, in the lower triangle only.
template <class T>
void syrk(Scalar<T> alpha, Operand<T> a, Scalar<T> beta, MatrixView<T> c);

/// b = op(a)^-1 b from the left, or b op(a)^-1 from the right. It reads only that triangle of a.
template <class T>
void trsm(Side side, Triangle triangle, Op op, Operand<T> a, MatrixView<T> b);

/// A pivot counts as tiny up to this fraction of the matrix's `largest_part`.
template <class T>
constexpr double tiny_pivot_ratio = std::same_as<T, float> ? 1e-6 : 1e-13;

/// The largest real or imaginary part by magnitude, in all of `a` or in its lower triangle.
template <class T>
double largest_part(MatrixView<const T> a, bool lower_only);

// These two work in place and do not pivot. They return the first pivot whose size is not finite
// or not above `tiny`, and `a` is then of no use.

/// a = L L^T, in the lower triangle only.
template <class T>
std::optional<BadPivot> factor_symmetric(MatrixView<T> a, double tiny);

/// a = L U, where L has a unit diagonal that is not stored.
template <class T>
std::optional<BadPivot> factor_lu(MatrixView<T> a, double tiny);

/// The same operations as `GpuKernels` has.
template <class T>
struct HostKernels {
  static void subtract_product(Operand<T> a, Op op_a, Operand<T> b, Op op_b, MatrixView<T> c) {
    gemm(-1, a, op_a, b, op_b, 1, c);
  }
  static void subtract_square(Operand<T> a, MatrixView<T> c) { syrk(-1, a, 1, c); }
  static void divide(Side side, Triangle triangle, Op op, Operand<T> a, MatrixView<T> b) {
    trsm(side, triangle, op, a, b);
  }
  static void factor_symmetric(MatrixView<T> a, PivotCheck* check);
  static void factor_lu(MatrixView<T> a, PivotCheck* check);
};

}  // namespace selvage::dense
