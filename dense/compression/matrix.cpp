#include "dense/compression/matrix.hpp"

#include <algorithm>

#include "dense/host_kernels.hpp"

namespace selvage::compression {

Matrix::Matrix(int rows, int columns)
    : rows_(rows), columns_(columns), values_(static_cast<std::size_t>(rows) * columns) {}

Matrix::Matrix(ConstView values) : Matrix(values.rows, values.columns) { assign(values, view()); }

View Matrix::widen(int columns) {
  columns_ += columns;
  const std::size_t size = static_cast<std::size_t>(rows_) * columns_;
  values_.reserve(size);  // and no more, since these hold most of the memory
  values_.resize(size);
  return view().block(0, columns_ - columns, rows_, columns);
}

void assign(ConstView from, View to) {
  for (int j = 0; j < from.columns && from.rows > 0; ++j)
    std::copy_n(&from(0, j), from.rows, &to(0, j));
}

void add_to(ConstView from, View to) {
  for (int j = 0; j < from.columns; ++j) {
    for (int i = 0; i < from.rows; ++i) to(i, j) += from(i, j);
  }
}

Matrix transposed(ConstView a) {
  Matrix result(a.columns, a.rows);
  const View to = result.view();
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < a.rows; ++i) to(j, i) = a(i, j);
  }
  return result;
}

Matrix product(ConstView a, Op op_a, ConstView b, Op op_b) {
  Matrix result(op_a == Op::plain ? a.rows : a.columns, op_b == Op::plain ? b.columns : b.rows);
  dense::gemm<Complex>(1.0, a, op_a, b, op_b, 1.0, result.view());
  return result;
}

double squared_norm(ConstView a) {
  double sum = 0;
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < a.rows; ++i)
      sum += a(i, j).real() * a(i, j).real() + a(i, j).imag() * a(i, j).imag();
  }
  return sum;
}

}  // namespace selvage::compression
