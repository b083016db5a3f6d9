#pragma once

#include <complex>
#include <concepts>
#include <cstddef>

namespace selvage {

using Complex = std::complex<double>;

/// A window on a matrix that is stored column by column, as BLAS takes it. It owns nothing.
template <class T>
struct MatrixView {
  T* data = nullptr;
  int rows = 0;
  int columns = 0;
  int stride = rows;  ///< From one column to the next.

  T& operator()(int row, int column) const { return data[row + std::ptrdiff_t{column} * stride]; }

  MatrixView block(int row, int column, int height, int width) const {
    return {data + row + std::ptrdiff_t{column} * stride, height, width, stride};
  }

  template <std::same_as<const T> Constant>
  operator MatrixView<Constant>() const {  // NOLINT(google-explicit-constructor): as pointers do
    return {data, rows, columns, stride};
  }
};

}  // namespace selvage
