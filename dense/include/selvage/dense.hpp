/// @file
/// Dense matrices in tiles, and their factorisation without pivoting, as tasks of a flow.
#pragma once

#include <selvage/flow.hpp>
#include <selvage/matrix_view.hpp>

#include <algorithm>
#include <vector>

namespace selvage {

/// Throws an `InputError` if OpenBLAS cannot be loaded. Call it in `advance`, so that such a run
/// stops before its first step.
void require_blas();

/// The bytes that OpenBLAS reserves in each thread that calls it, for
/// `MemoryNeed::reserved_by_thread`. If it cannot get them, it retries for ever.
inline constexpr double blas_buffer_bytes = 129 << 20;

/// The size of a matrix, and its division into square matrix tiles. All indices count from 0.
struct MatrixShape {
  static constexpr int most_tiles = 4096;  ///< The limit along a side: every rank lists all tiles.

  int rows = 0;     ///< The number of rows of the matrix.
  int columns = 0;  ///< The number of columns.
  int tile = 256;   ///< The side of a matrix tile. The last in a row or column may be smaller.
  /// Whether it equals its transpose, without conjugation. It then stores no matrix tiles above the
  /// diagonal.
  bool is_symmetric = false;

  ///@{
  /// The number of rows, or columns, of matrix tiles.
  int tile_rows() const { return (rows - 1) / tile + 1; }
  int tile_columns() const { return (columns - 1) / tile + 1; }
  ///@}
  ///@{
  /// The number of rows, or columns, of entries in a matrix tile.
  int height(int tile_row) const { return std::min(tile, rows - tile_row * tile); }
  int width(int tile_column) const { return std::min(tile, columns - tile_column * tile); }
  ///@}
  /// Whether matrix tile (i, j) is stored.
  bool has_tile(int i, int j) const {
    return j >= 0 && j < tile_columns() && i >= (is_symmetric ? j : 0) && i < tile_rows();
  }
};

/// A matrix of `float`, `double` or `Complex`, whose tiles are distributed block-cyclically over
/// the ranks. It is valid only in the flow that made it. A copy refers to the same tiles.
template <class T>
class TiledMatrix {
 public:
  /// Fills one matrix tile, whose first entry is at (`row`, `column`) of the matrix.
  using Filler = std::function<void(int row, int column, MatrixView<T> tile)>;

  /// A matrix of zeros. `name` appears in messages.
  TiledMatrix(Flow& flow, std::string name, const MatrixShape& shape);

  /// The bytes of such a matrix that one rank holds, for `Component::memory_needs`.
  static double bytes_on(const MatrixShape& shape, int rank, int ranks);

  ///@{
  /// What it was constructed with.
  Flow& flow() const { return *flow_; }
  const std::string& name() const { return name_; }
  const MatrixShape& shape() const { return shape_; }
  ///@}
  /// The handle of a matrix tile, for your own tasks: `height(i)` by `width(j)` entries, column by
  /// column. Throws `std::out_of_range` if it is not stored.
  const Handle<T[]>& tile(int i, int j) const;

  /// Inserts a task on the cores for each matrix tile, so calls of `filler` run concurrently. Each
  /// must set its whole tile, though nothing above the diagonal of a symmetric matrix is read.
  void fill(Filler filler) const;
  /// Waits, and gives every rank the whole matrix, column by column. Tiles that are not stored are
  /// zeros.
  std::vector<T> gather() const;

 private:
  Flow* flow_;
  std::string name_;
  MatrixShape shape_;
  std::shared_ptr<std::vector<Handle<T[]>>> tiles_;
};

/// The factors of a matrix: L L^T if it is symmetric, and otherwise L U. A real symmetric matrix
/// must be positive definite. No call waits. A tiny pivot fails the flow, with a message that names
/// the matrix tile.
template <class T>
class Factors {
 public:
  /// Inserts the tasks that overwrite `matrix` with its factors. L U leaves out L's unit diagonal.
  explicit Factors(TiledMatrix<T> matrix, Runs runs = Runs::anywhere);

  /// Inserts the tasks that overwrite each column with its solution. The tile size must be the
  /// matrix's.
  void solve(const TiledMatrix<T>& right_sides) const;

 private:
  TiledMatrix<T> matrix_;
  Runs runs_;
};

/// Waits, and gives every rank the largest |b - a x| / (|a| |x| + |b|) of any column, in the
/// infinity norm: the least relative change of a and b that would make x exact.
template <class T>
double backward_error(const TiledMatrix<T>& a, const TiledMatrix<T>& x, const TiledMatrix<T>& b);

}  // namespace selvage
