#include "dense/compression/cross.hpp"

#include <algorithm>

#include "dense/blas.hpp"

namespace selvage::compression {
namespace {

/// One side of the block: its part of each cross so far, and which of its lines have been used.
class CrossSide {
 public:
  explicit CrossSide(Range range) : range_(range), room_(range.size, 0), is_used_(range.size) {}

  ConstView factor(int rank) const { return room_.view().block(0, 0, range_.size, rank); }

  /// What `rank` crosses leave of the line through the other side's `index`. It is stored as this
  /// side's part of the next cross.
  View remainder(const Entries& entries, CrossSide& other, int index, int rank) {
    static const dense::Routine<Complex> gemv("gemv");
    if (rank == room_.columns()) room_.widen(std::max(rank, 16));
    const View line = room_.view().block(0, rank, range_.size, 1);
    entries(range_.first, other.range_.first + index, line);
    other.is_used_[index] = true;
    if (rank > 0) {
      const Scratch weights(rows_of(other.factor(rank), index, 1));
      gemv('N', range_.size, rank, Complex(-1), room_.view().data, range_.size, weights.data(), 1,
           Complex(1), line.data, 1);
    }
    return line;
  }

  std::optional<int> largest_unused(ConstView line) const {
    std::optional<int> best;
    double largest = 0;
    for (int n = 0; n < range_.size; ++n) {
      const double size = std::abs(line(n, 0).real()) + std::abs(line(n, 0).imag());
      if (is_used_[n] || size <= largest) continue;
      best = n;
      largest = size;
    }
    return best;
  }

  /// The middle of the longest run of unused lines. As unknowns are numbered by clusters, that is a
  /// place which no cross has been near.
  std::optional<int> least_explored() const {
    std::optional<int> best;
    for (int n = 0, run = 0, longest = 0; n < range_.size; ++n) {
      run = is_used_[n] ? 0 : run + 1;
      if (run <= longest) continue;
      longest = run;
      best = n - run / 2;
    }
    return best;
  }

 private:
  Range range_;
  Matrix room_;
  std::vector<bool> is_used_;
};

}  // namespace

std::optional<LowRank> cross_approximation(const Entries& entries, Range rows, Range columns,
                                           double tolerance) {
  // One small cross proves little, since pivots can stay in one part of the block.
  constexpr int small_crosses_needed = 3;
  CrossSide u(rows);
  CrossSide v(columns);
  int rank = 0;
  double squared_sum = 0;
  std::optional<int> row = u.least_explored();
  for (int small_crosses = 0; row && small_crosses < small_crosses_needed;) {
    if (rank == break_even_rank(rows.size, columns.size)) return std::nullopt;
    const View along = v.remainder(entries, u, *row, rank);
    row.reset();
    ++small_crosses;
    if (const std::optional<int> column = v.largest_unused(along)) {
      const View down = u.remainder(entries, v, *column, rank++);
      const Complex pivot = along(*column, 0);
      const Complex inverse = 1.0 / pivot;
      for (int n = 0; n < along.rows; ++n) along(n, 0) *= inverse;
      const double squared_size = squared_norm(along) * squared_norm(down);
      if (!std::isfinite(squared_size)) return std::nullopt;
      squared_sum += squared_size;
      if (squared_size > tolerance * tolerance * squared_sum) {
        small_crosses = 0;
        row = u.largest_unused(down);
      }
    }
    if (!row) row = u.least_explored();
  }
  return LowRank{Matrix(u.factor(rank)), Matrix(v.factor(rank))};
}

}  // namespace selvage::compression
