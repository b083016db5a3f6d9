#include <cmath>

#include "dense/blas.hpp"
#include "dense/tile_tasks.hpp"

namespace selvage {
namespace dense {
namespace {

/// NaN wins.
void raise_to(double& largest, double value) {
  if (std::isnan(value) || value > largest) largest = value;
}

/// The tile that holds block (i, j), and how to read it.
template <class T>
std::pair<Tile<T>, Op> block_of(const TiledMatrix<T>& a, int i, int j) {
  if (a.shape().has_tile(i, j)) return {Tile(a, i, j), Op::plain};
  return {Tile(a, j, i), Op::transposed};
}

/// The largest magnitude in each column.
template <class T>
std::vector<double> column_norms(const TiledMatrix<T>& matrix) {
  Flow& flow = matrix.flow();
  const MatrixShape& shape = matrix.shape();
  const Handle<double[]> norms = flow.create<double[]>("norms", shape.columns, 0);
  for (int j = 0; j < shape.tile_columns(); ++j) {
    for (int i = 0; i < shape.tile_rows(); ++i) {
      const Tile tile(matrix, i, j);
      const auto task = [view = tile.size, first = j * shape.tile](
                            Site& /*site*/, std::span<const T> entries, std::span<double> largest) {
        for (std::size_t n = 0; n < entries.size(); ++n) {
          raise_to(largest[first + n / view.rows], std::abs(entries[n]));
        }
      };
      flow.insert({.name = "norms", .rank = tile.handle.owner()}, task, read(tile.handle),
                  modify(norms));
    }
  }
  return flow.get(norms);
}

/// A tile that `is_half` has only its lower triangle, which stands for the upper one too.
template <class T>
void add_magnitudes(MatrixView<const T> tile, bool by_columns, bool is_half,
                    std::span<double> sums) {
  for (int j = 0; j < tile.columns; ++j) {
    for (int i = is_half ? j : 0; i < tile.rows; ++i) {
      const double size = std::abs(tile(i, j));
      sums[by_columns ? j : i] += size;
      if (is_half && i != j) sums[j] += size;
    }
  }
}

/// The largest sum of magnitudes in a row.
template <class T>
double infinity_norm(const TiledMatrix<T>& a) {
  const MatrixShape& shape = a.shape();
  const TiledMatrix<double> sums(a.flow(), "row sums", {shape.rows, 1, shape.tile});
  for (int j = 0; j < shape.tile_columns(); ++j) {
    for (int i = 0; i < shape.tile_rows(); ++i) {
      const auto [tile, op] = block_of(a, i, j);
      const auto task = [view = tile.size, by_columns = op == Op::transposed,
                         is_half = shape.is_symmetric && i == j](
                            Site& /*site*/, std::span<const T> entries, std::span<double> sum) {
        add_magnitudes(view(entries), by_columns, is_half, sum);
      };
      a.flow().insert({.name = "row sums", .rank = tile.handle.owner()}, task, read(tile.handle),
                      modify(sums.tile(i, 0)));
    }
  }
  return column_norms(sums).front();
}

/// r -= a x, from the lower triangle of a.
template <class T>
void insert_symmetric_product(const Insertion& how, Tile<T> a, Tile<T> x, Tile<T> r) {
  const auto task = [size = r.size](Site& /*site*/, std::span<const T> left,
                                    std::span<const T> right, std::span<T> sum) {
    static const Routine<T> symm("symm");
    symm('L', 'L', size.rows, size.columns, T{-1}, left.data(), size.rows, right.data(), size.rows,
         T{1}, sum.data(), size.rows);
  };
  r.flow.insert(how, task, read(a.handle), read(x.handle), modify(r.handle));
}

template <class T>
TiledMatrix<T> residual_of(const TiledMatrix<T>& a, const TiledMatrix<T>& x,
                           const TiledMatrix<T>& b) {
  const auto copy = [](Site& /*site*/, std::span<const T> from, std::span<T> to) {
    std::copy(from.begin(), from.end(), to.begin());
  };
  TiledMatrix<T> residual(a.flow(), "residual", b.shape());
  for (int j = 0; j < b.shape().tile_columns(); ++j) {
    for (int i = 0; i < b.shape().tile_rows(); ++i) {
      a.flow().insert({.name = "copy"}, copy, read(b.tile(i, j)), write(residual.tile(i, j)));
      for (int k = 0; k < b.shape().tile_rows(); ++k) {
        const auto [tile, op] = block_of(a, i, k);
        const Insertion how{.name = "residual", .rank = tile.handle.owner()};
        if (a.shape().is_symmetric && i == k) {
          insert_symmetric_product(how, tile, Tile(x, k, j), Tile(residual, i, j));
        } else {
          insert_product(how, tile, op, Tile(x, k, j), Op::plain, Tile(residual, i, j));
        }
      }
    }
  }
  return residual;
}

}  // namespace
}  // namespace dense

template <class T>
double backward_error(const TiledMatrix<T>& a, const TiledMatrix<T>& x, const TiledMatrix<T>& b) {
  dense::require_square(a);
  dense::require_right_sides(a, x);
  dense::require_right_sides(a, b);
  if (x.shape().columns != b.shape().columns) {
    throw std::invalid_argument(fmt::format("matrix '{}' has {} columns, but '{}' has {}.",
                                            x.name(), x.shape().columns, b.name(),
                                            b.shape().columns));
  }
  const std::vector<double> of_residual = dense::column_norms(dense::residual_of(a, x, b));
  const std::vector<double> of_x = dense::column_norms(x);
  const std::vector<double> of_b = dense::column_norms(b);
  const double of_a = dense::infinity_norm(a);
  double error = 0;
  for (std::size_t j = 0; j < of_x.size(); ++j) {
    if (of_residual[j] != 0) dense::raise_to(error, of_residual[j] / (of_a * of_x[j] + of_b[j]));
  }
  return error;
}

template double backward_error(const TiledMatrix<float>&, const TiledMatrix<float>&,
                               const TiledMatrix<float>&);
template double backward_error(const TiledMatrix<double>&, const TiledMatrix<double>&,
                               const TiledMatrix<double>&);
template double backward_error(const TiledMatrix<Complex>&, const TiledMatrix<Complex>&,
                               const TiledMatrix<Complex>&);

}  // namespace selvage
