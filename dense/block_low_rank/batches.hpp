// The batches of the factorisation and the solve, and what a task tells each.
#pragma once

#include <selvage/flow.hpp>

#include "dense/block_low_rank/range_finder.hpp"

namespace selvage::block_low_rank {

/// A tile U V^T.
struct LowRankTile {
  LowRankTile(std::span<const Complex> values, int its_rows, int its_columns)
      : rows(its_rows),
        columns(its_columns),
        rank(static_cast<int>(values.size() / (rows + columns))),
        u(numbers(values.data())),
        v(column_of(u, rows, rank)) {}

  LowRankTile transposed() const {
    LowRankTile other = *this;
    std::swap(other.rows, other.columns);
    std::swap(other.u, other.v);
    return other;
  }

  int rows;
  int columns;
  int rank;
  const Number* u;
  const Number* v;
};

/// tile -= the sum of a b^T.
struct Update {
  static std::size_t scratch_size(int tile);

  MatrixView<Complex> tile;
  std::vector<std::pair<LowRankTile, LowRankTile>> terms;
  int tile_size;
  Number* scratch;
};
void update_all(Site& site, std::span<const Update> updates);

/// The scratch memory of a `RangeFinder`.
std::size_t finder_scratch_size(int rows, int columns);
void give_scratch(RangeFinder& finder, std::span<Complex> scratch);
void compress_all(Site& site, std::span<const RangeFinder> finders);

/// y -= tile x. The scratch memory is as large as the larger of x and y.
struct Elimination {
  LowRankTile tile;
  int sides;
  const Number* x;
  Number* y;
  Number* scratch;
};
void eliminate_all(Site& site, std::span<const Elimination> eliminations);

/// x = op(inverse) x. The scratch memory is as large as x.
struct Substitution {
  const Number* inverse;
  Op op;
  int order;
  int sides;
  Number* x;
  Number* scratch;
};
void substitute_all(Site& site, std::span<const Substitution> substitutions);

}  // namespace selvage::block_low_rank
