// The work of which a kernel takes a whole table, in any mix of sizes. Cores and GPUs share it.
#pragma once

#include <selvage/intrinsics.hpp>

#include "dense/kernels.hpp"

namespace selvage::block_low_rank {

using dense::Op;

/// A `Complex` that a GPU can compute with.
struct alignas(16) Number {
  double real = 0;
  double imaginary = 0;

  SELVAGE_FUNCTION double squared() const { return real * real + imaginary * imaginary; }
  SELVAGE_FUNCTION Number scaled(double factor) const {
    return {factor * real, factor * imaginary};
  }
  SELVAGE_FUNCTION Number conjugate() const { return {real, -imaginary}; }
  SELVAGE_FUNCTION void add_product(const Number& a, const Number& b) {
    real = ::fma(-a.imaginary, b.imaginary, ::fma(a.real, b.real, real));
    imaginary = ::fma(a.imaginary, b.real, ::fma(a.real, b.imaginary, imaginary));
  }
};

inline Number* numbers(Complex* values) { return reinterpret_cast<Number*>(values); }
inline const Number* numbers(const Complex* values) {
  return reinterpret_cast<const Number*>(values);
}

/// The address of a column, in a matrix that has no gaps.
template <class T>
SELVAGE_FUNCTION T* column_of(T* matrix, int height, int index) {
  return matrix + static_cast<std::int64_t>(height) * index;
}

/// c = op(a) op(b), or c += weight op(a) op(b) if the weight is not 0. None of them has gaps
/// between its columns. Without rows or columns, it does nothing.
struct Product {
  int rows = 0;
  int columns = 0;
  int inner = 0;
  const Number* a = nullptr;
  Op op_a = Op::plain;
  const Number* b = nullptr;
  Op op_b = Op::plain;
  Number* c = nullptr;
  double weight = 0;
};

// The others have a member `run(team)`. The threads of a team are numbered by `team.index`, up to
// `team.size`, and meet in `team.barrier()` unless the task is `divisible` among several teams.

struct Copy {
  static constexpr bool divisible = true;
  const Number* from = nullptr;
  Number* to = nullptr;
  std::int64_t count = 0;

  template <class Team>
  SELVAGE_FUNCTION void run(const Team& team) const {
    for (std::int64_t n = team.index; n < count; n += team.size) to[n] = from[n];
  }
};

/// The squared norm of each row.
struct RowNorms {
  static constexpr bool divisible = true;
  const Number* matrix;
  int rows;
  int columns;
  double* squares;

  template <class Team>
  SELVAGE_FUNCTION void run(const Team& team) const {
    for (int i = team.index; i < rows; i += team.size) {
      double sum = 0;
      for (int j = 0; j < columns; ++j) sum += column_of(matrix, rows, j)[i].squared();
      squares[i] = sum;
    }
  }
};

struct Identity {
  static constexpr bool divisible = true;
  Number* matrix = nullptr;
  int order = 0;

  template <class Team>
  SELVAGE_FUNCTION void run(const Team& team) const {
    for (int i = team.index; i < order; i += team.size) {
      for (int j = 0; j < order; ++j) column_of(matrix, order, j)[i] = {i == j ? 1.0 : 0.0, 0};
    }
  }
};

/// Makes ready to factor and invert a diagonal tile.
struct DiagonalStart {
  static constexpr bool divisible = true;
  int order;
  const double* squares;  ///< Of its rows, as they were assembled.
  double tiny_ratio;
  dense::PivotCheck* check;
  Number* identity;

  template <class Team>
  SELVAGE_FUNCTION void run(const Team& team) const {
    Identity{identity, order}.run(team);
    if (team.index > 0) return;
    double largest = 0;
    for (int i = 0; i < order; ++i) largest = squares[i] > largest ? squares[i] : largest;
    check->tiny = tiny_ratio * ::sqrt(largest);
    check->bad.row = -1;
  }
};

}  // namespace selvage::block_low_rank
