// What the kernels for cores and for GPUs share.
#pragma once

#include <selvage/matrix_view.hpp>

#include <cstdint>
#include <type_traits>

namespace selvage::dense {

// The values are BLAS's letters.
enum class Op : char { plain = 'N', transposed = 'T', adjoint = 'C' };
enum class Side : char { left = 'L', right = 'R' };
enum class Triangle : std::uint8_t { lower, unit_lower, upper };

/// Parameters that take no part in deduction, so that `1.0` and a mutable view convert.
template <class T>
using Scalar = std::type_identity_t<T>;
template <class T>
using Operand = std::type_identity_t<MatrixView<const T>>;

struct BadPivot {
  int row;
  double size;  ///< Its magnitude; or in a real LL^T, which needs it positive, its value.
};

/// It goes with a diagonal tile to wherever that is factored, and brings back the first fault.
struct PivotCheck {
  double tiny = 0;
  BadPivot bad = {-1, 0};
};

/// Where to halve a dimension of over 16, such that the first part suits vector units.
inline int first_half(int size) { return (size / 2 + 15) / 16 * 16; }

// Both factorisations halve the matrix down to `Leaves::order` rows, so that nearly all of their
// arithmetic is in BLAS 3. `first` is the row of the whole at which `a` starts.

template <class Kernels, class Leaves, class T>
void halve_symmetric(const Kernels& kernels, const Leaves& leaves, MatrixView<T> a, int first = 0) {
  if (a.rows <= Leaves::order) return leaves.symmetric(a, first);
  const int head = first_half(a.rows);
  const int tail = a.rows - head;
  const MatrixView<T> corner = a.block(0, 0, head, head);
  const MatrixView<T> below = a.block(head, 0, tail, head);
  const MatrixView<T> rest = a.block(head, head, tail, tail);
  halve_symmetric(kernels, leaves, corner, first);
  kernels.divide(Side::right, Triangle::lower, Op::transposed, corner, below);
  kernels.subtract_square(below, rest);
  halve_symmetric(kernels, leaves, rest, first + head);
}

template <class Kernels, class Leaves, class T>
void halve_lu(const Kernels& kernels, const Leaves& leaves, MatrixView<T> a, int first = 0) {
  if (a.rows <= Leaves::order) return leaves.lu(a, first);
  const int head = first_half(a.rows);
  const int tail = a.rows - head;
  const MatrixView<T> corner = a.block(0, 0, head, head);
  const MatrixView<T> below = a.block(head, 0, tail, head);
  const MatrixView<T> beside = a.block(0, head, head, tail);
  const MatrixView<T> rest = a.block(head, head, tail, tail);
  halve_lu(kernels, leaves, corner, first);
  kernels.divide(Side::right, Triangle::upper, Op::plain, corner, below);
  kernels.divide(Side::left, Triangle::unit_lower, Op::plain, corner, beside);
  kernels.subtract_product(below, Op::plain, beside, Op::plain, rest);
  halve_lu(kernels, leaves, rest, first + head);
}

}  // namespace selvage::dense
