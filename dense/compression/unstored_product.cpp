// A product with a matrix that is computed as it is needed.
#include <fmt/format.h>
#include <selvage/compression.hpp>

#include "dense/compression/block.hpp"
#include "dense/host_kernels.hpp"

namespace selvage {
namespace {

using compression::ConstView;
using compression::View;

/// y += alpha m^T x, with the block of m that starts at (row, column).
void add_tile_product(Complex alpha, const Entries& m, int row, int column, ConstView x, View y) {
  constexpr int most_rows = 512;  // A piece stays in the cache.
  constexpr int most_columns = 64;
  compression::for_parts(x.rows, (y.rows - 1) / most_columns + 1, [&](int part) {
    const int j = part * most_columns;
    const int columns = std::min(most_columns, y.rows - j);
    compression::Matrix room(std::min(most_rows, x.rows), columns);
    for (int i = 0; i < x.rows; i += most_rows) {
      const View piece = compression::rows_of(room.view(), 0, std::min(most_rows, x.rows - i));
      m(row + i, column + j, piece);
      dense::gemm<Complex>(alpha, piece, dense::Op::transposed,
                           compression::rows_of(x, i, piece.rows), dense::Op::plain, 1.0,
                           compression::rows_of(y, j, columns));
    }
  });
}

}  // namespace

void add_product(Complex alpha, Entries m, const TiledMatrix<Complex>& x,
                 const TiledMatrix<Complex>& y) {
  const MatrixShape& from = x.shape();
  const MatrixShape& to = y.shape();
  if (from.columns != to.columns || from.tile != to.tile || from.is_symmetric || to.is_symmetric) {
    throw std::invalid_argument(
        fmt::format("'{}' and '{}' do not fit a product. Give them the same columns and tiles, and "
                    "no symmetry.",
                    x.name(), y.name()));
  }
  const auto shared = std::make_shared<const Entries>(std::move(m));
  for (int j = 0; j < from.tile_columns(); ++j) {
    for (int k = 0; k < from.tile_rows(); ++k) {
      for (int i = 0; i < to.tile_rows(); ++i) {
        const auto task = [=](Site& /*site*/, std::span<const Complex> a, std::span<Complex> b) {
          add_tile_product(alpha, *shared, k * from.tile, i * to.tile,
                           {a.data(), from.height(k), from.width(j)},
                           {b.data(), to.height(i), to.width(j)});
        };
        x.flow().insert({.name = "multiply"}, task, read(x.tile(k, j)), modify(y.tile(i, j)));
      }
      x.flow().drop_copies(x.tile(k, j));
    }
  }
}

}  // namespace selvage
