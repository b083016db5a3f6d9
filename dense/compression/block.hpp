// A hierarchical matrix.
#pragma once

#include <span>

#include "dense/compression/cluster_tree.hpp"
#include "dense/compression/low_rank.hpp"

namespace selvage::compression {

/// Its value is the sum of `full`, `low` and `quarters`. A settled block has only one of them, as
/// have all below it. Until then, updates pile up where they arrive, which saves most truncations.
struct Block {
  int rows = 0;
  int columns = 0;
  bool is_leaf = true;       ///< Once settled, it has no quarters.
  bool is_diagonal = false;  ///< Then only its lower triangle counts, and quarter (0, 1) is idle.
  double allowance = 0;      ///< The tolerance times its norm in the matrix that was assembled.
  int truncated_rank = 0;    ///< That of `low` after its last truncation.

  Matrix full;
  LowRank low;  ///< Once settled, its `u` has orthonormal columns.
  std::vector<Block> quarters;

  Block& quarter(int row, int column) { return quarters[2 * row + column]; }
  const Block& quarter(int row, int column) const { return quarters[2 * row + column]; }
  bool is_low_rank() const { return full.is_empty() && quarters.empty(); }
  /// Of the values.
  std::int64_t bytes() const;

  std::vector<std::byte> pack() const;
  void unpack(std::span<const std::byte> bytes);

  /// Adds quarters of zeros.
  void divide();
  /// `full`, made of zeros if there is none.
  View full_view();
};

/// The first or the second half of the rows, as a block's quarters share them.
template <class T>
MatrixView<T> half_of(MatrixView<T> a, int half) {
  const int head = head_of(a.rows);
  return half == 0 ? rows_of(a, 0, head) : rows_of(a, head, a.rows - head);
}

template <class T>
MatrixView<T> quarter_of(MatrixView<T> a, int row, int column) {
  const int head = head_of(a.columns);
  const MatrixView<T> half = half_of(a, row);
  return half.block(0, column * head, half.rows, column == 0 ? head : a.columns - head);
}

/// Calls `work` with 0 to `count` - 1: as a group of tasks, if a block of so many rows repays them.
void for_parts(int rows, int count, const std::function<void(int)>& work);

/// Likewise with the row and the column of each quarter that is not idle.
void for_quarters(const Block& block, const std::function<void(int, int)>& work);

}  // namespace selvage::compression
