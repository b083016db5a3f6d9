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

/// Where to halve a dimension of over 16, such that the first part suits vector units.
inline int first_half(int size) { return (size / 2 + 15) / 16 * 16; }

// Both factorisations halve the matrix down to `Kernels::leaf` rows, so that nearly all of their
// arithmetic is in BLAS 3. `first` is the row of the whole at which `a` starts.

template <class Kernels, class T>
void halve_symmetric(Kernels& kernels, MatrixView<T> a, int first = 0) {
  if (a.rows <= Kernels::leaf) return kernels.symmetric_leaf(a, first);
  const int head = first_half(a.rows);
  const int tail = a.rows - head;
  const MatrixView<T> corner = a.block(0, 0, head, head);
  const MatrixView<T> below = a.block(head, 0, tail, head);
  const MatrixView<T> rest = a.block(head, head, tail, tail);
  halve_symmetric(kernels, corner, first);
  kernels.divide(Side::right, Triangle::lower, Op::transposed, corner, below);
  kernels.subtract_square(below, rest);
  halve_symmetric(kernels, rest, first + head);
}

template <class Kernels, class T>
void halve_lu(Kernels& kernels, MatrixView<T> a, int first = 0) {
  if (a.rows <= Kernels::leaf) return kernels.lu_leaf(a, first);
  const int head = first_half(a.rows);
  const int tail = a.rows - head;
  const MatrixView<T> corner = a.block(0, 0, head, head);
  const MatrixView<T> below = a.block(head, 0, tail, head);
  const MatrixView<T> beside = a.block(0, head, head, tail);
  const MatrixView<T> rest = a.block(head, head, tail, tail);
  halve_lu(kernels, corner, first);
  kernels.divide(Side::right, Triangle::upper, Op::plain, corner, below);
  kernels.divide(Side::left, Triangle::unit_lower, Op::plain, corner, beside);
  kernels.subtract_product(below, Op::plain, beside, Op::plain, rest);
  halve_lu(kernels, rest, first + head);
}

}  // namespace selvage::dense
