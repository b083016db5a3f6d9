// A complex matrix that owns its values.
#pragma once

#include <vector>

#include "dense/kernels.hpp"

namespace selvage::compression {

using dense::Op;
using View = MatrixView<Complex>;
using ConstView = MatrixView<const Complex>;

class Matrix {
 public:
  Matrix() = default;
  /// Of zeros.
  Matrix(int rows, int columns);
  explicit Matrix(ConstView values);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  bool is_empty() const { return values_.empty(); }
  std::int64_t bytes() const {
    return std::int64_t{rows_} * columns_ * std::int64_t{sizeof(Complex)};
  }

  View view() { return {values_.data(), rows_, columns_}; }
  ConstView view() const { return {values_.data(), rows_, columns_}; }

  /// Returns the new columns, which are zero.
  View widen(int columns);

 private:
  int rows_ = 0;
  int columns_ = 0;
  std::vector<Complex> values_;
};

template <class T>
MatrixView<T> rows_of(MatrixView<T> a, int first, int count) {
  return a.data == nullptr ? MatrixView<T>{nullptr, count, 0} : a.block(first, 0, count, a.columns);
}

void assign(ConstView from, View to);
void add_to(ConstView from, View to);
Matrix transposed(ConstView a);
Matrix product(ConstView a, Op op_a, ConstView b, Op op_b);
/// The sum of the squared magnitudes.
double squared_norm(ConstView a);

/// A matrix with a spare column, since some of OpenBLAS's zgemv read one stride past a vector's
/// end. Whatever goes to gemv as a vector, or to LAPACK, must be one of these.
class Scratch {
 public:
  explicit Scratch(ConstView a) : Scratch(a.rows, a.columns) { assign(a, view_); }
  Scratch(int rows, int columns)
      : padded_(rows, columns + 1), view_(padded_.view().block(0, 0, rows, columns)) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() = default;

  View view() const { return view_; }
  Complex* data() const { return view_.data; }

 private:
  Matrix padded_;
  View view_;
};

}  // namespace selvage::compression
