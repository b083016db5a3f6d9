// Solutions from the factors.
#include "dense/tile_tasks.hpp"

namespace selvage {
namespace dense {
namespace {

/// Solves row k of b, if that is row i, or else takes its part out of row i.
template <class T>
void apply_tile(const TiledMatrix<T>& a, Triangle triangle, Op op, int i, int k,
                const TiledMatrix<T>& b, Runs runs) {
  const Tile<T> factor = op == Op::plain ? Tile(a, i, k) : Tile(a, k, i);
  // The row that is solved next goes first.
  Insertion how{.name = i == k ? "solve" : "substitute",
                .priority = std::abs(i - k) <= 1 ? 1 : 0,
                .runs = runs};
  // A few right sides are cheaper to send there and back than a tile of the factors is to fetch.
  if (b.shape().columns < a.shape().tile / 2) how.rank = factor.handle.owner();
  for (int j = 0; j < b.shape().tile_columns(); ++j) {
    if (i == k) {
      insert_division(how, Side::left, triangle, op, factor, Tile(b, k, j));
    } else {
      insert_product(how, factor, op, Tile(b, k, j), Op::plain, Tile(b, i, j));
    }
  }
  a.flow().drop_copies(factor.handle);
}

/// b = op(triangle of a)^-1 b
template <class T>
void substitute(const TiledMatrix<T>& a, Triangle triangle, Op op, const TiledMatrix<T>& b,
                Runs runs) {
  const int count = a.shape().tile_rows();
  const bool goes_down = (triangle == Triangle::upper) == (op == Op::transposed);
  const auto row_at = [&](int step) { return goes_down ? step : count - 1 - step; };
  for (int step = 0; step < count; ++step) {
    const int k = row_at(step);
    for (int later = step; later < count; ++later) {
      apply_tile(a, triangle, op, row_at(later), k, b, runs);
    }
    for (int j = 0; j < b.shape().tile_columns(); ++j) a.flow().drop_copies(b.tile(k, j));
  }
}

}  // namespace
}  // namespace dense

template <class T>
void Factors<T>::solve(const TiledMatrix<T>& right_sides) const {
  using dense::Op;
  using dense::Triangle;
  dense::require_right_sides(matrix_, right_sides);
  if (&right_sides.tile(0, 0) == &matrix_.tile(0, 0)) {
    throw std::invalid_argument(fmt::format(
        "matrix '{}' holds the factors. Give the right sides one of their own.", matrix_.name()));
  }
  if (matrix_.shape().is_symmetric) {
    dense::substitute(matrix_, Triangle::lower, Op::plain, right_sides, runs_);
    dense::substitute(matrix_, Triangle::lower, Op::transposed, right_sides, runs_);
  } else {
    dense::substitute(matrix_, Triangle::unit_lower, Op::plain, right_sides, runs_);
    dense::substitute(matrix_, Triangle::upper, Op::plain, right_sides, runs_);
  }
}

template void Factors<float>::solve(const TiledMatrix<float>&) const;
template void Factors<double>::solve(const TiledMatrix<double>&) const;
template void Factors<Complex>::solve(const TiledMatrix<Complex>&) const;

}  // namespace selvage
