/// @file
/// A view of a dense matrix, or of a block of one.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>

namespace selvage {

/// The complex numbers of the dense and the compressed solver.
using Complex = std::complex<double>;

/// A view of a matrix that is stored column by column, as BLAS takes it. It does not own the data.
template <class T>
struct MatrixView {
  T* data = nullptr;  ///< The address of entry (0, 0).
  int rows = 0;       ///< The number of rows.
  int columns = 0;    ///< The number of columns.
  int stride = rows;  ///< The entries from one column to the next: the leading dimension.

  /// An entry, counted from 0. The indices are not checked.
  T& operator()(int row, int column) const { return data[row + std::ptrdiff_t{column} * stride]; }

  /// The view of `height` by `width` entries that start at (`row`, `column`).
  MatrixView block(int row, int column, int height, int width) const {
    return {data + row + std::ptrdiff_t{column} * stride, height, width, stride};
  }

  /// Converts to a read-only view.
  template <std::same_as<const T> Constant>
  operator MatrixView<Constant>() const {  // NOLINT(google-explicit-constructor): as pointers do
    return {data, rows, columns, stride};
  }
};

}  // namespace selvage
