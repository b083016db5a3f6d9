// Dense matrices in tiles, and their factorisation without pivoting, as tasks of a flow.
#pragma once

#include <selvage/flow.hpp>
#include <selvage/matrix_view.hpp>

#include <algorithm>
#include <vector>

namespace selvage {

/// Throws an `InputError` where BLAS is absent. Called in `advance`, it refuses such a run at once.
void require_blas();

/// What OpenBLAS reserves in each thread that calls it. If it cannot, it tries for ever.
inline constexpr double blas_buffer_bytes = 129 << 20;

struct MatrixShape {
  static constexpr int most_tiles = 4096;  ///< Along a side, since every rank lists them all.

  int rows = 0;
  int columns = 0;
  int tile = 256;  ///< The rows and columns of a tile. The last ones have what is left.
  /// It equals its transpose, without conjugation, and has no tiles above the diagonal.
  bool is_symmetric = false;

  int tile_rows() const { return (rows - 1) / tile + 1; }
  int tile_columns() const { return (columns - 1) / tile + 1; }
  int height(int tile_row) const { return std::min(tile, rows - tile_row * tile); }
  int width(int tile_column) const { return std::min(tile, columns - tile_column * tile); }
  bool has_tile(int i, int j) const {
    return j >= 0 && j < tile_columns() && i >= (is_symmetric ? j : 0) && i < tile_rows();
  }
};

/// A matrix of `float`, `double` or `Complex`, whose tiles are dealt block-cyclically to the ranks.
/// It starts as zeros, and serves the flow that made it. A copy names the same tiles.
template <class T>
class TiledMatrix {
 public:
  /// It gets a tile, and the row and column of the matrix at which that starts.
  using Filler = std::function<void(int row, int column, MatrixView<T> tile)>;

  TiledMatrix(Flow& flow, std::string name, const MatrixShape& shape);

  /// What one rank holds of such a matrix, for `Component::memory_needs`.
  static double bytes_on(const MatrixShape& shape, int rank, int ranks);

  Flow& flow() const { return *flow_; }
  const std::string& name() const { return name_; }
  const MatrixShape& shape() const { return shape_; }
  /// For tasks of your own: `height(i)` by `width(j)` entries, column by column.
  const Handle<T[]>& tile(int i, int j) const;

  /// Inserts a task on the cores for each tile, so calls overlap. Each must set all of its tile,
  /// though nothing above the diagonal of a symmetric matrix is ever read.
  void fill(Filler filler) const;
  /// Waits, and gives every rank the whole, column by column. Absent tiles are zeros.
  std::vector<T> gather() const;

 private:
  Flow* flow_;
  std::string name_;
  MatrixShape shape_;
  std::shared_ptr<std::vector<Handle<T[]>>> tiles_;
};

/// L L^T of a symmetric matrix, which must be positive definite if it is real, or else L U.
/// Nothing here waits. A tiny pivot fails the flow, with a message that names the tile.
template <class T>
class Factors {
 public:
  /// Inserts the tasks that overwrite `matrix` with its factors. L U leaves out L's unit diagonal.
  explicit Factors(TiledMatrix<T> matrix, Runs runs = Runs::anywhere);

  /// Inserts the tasks that overwrite each column with its solution. Tiles must be of one size.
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
