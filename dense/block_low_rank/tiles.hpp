// The tiles of the factor, and the tasks between them. A rank owns whole rows of tiles, in turn.
#pragma once

#include <selvage/block_low_rank.hpp>

#include <atomic>

#include "dense/block_low_rank/batches.hpp"

namespace selvage::block_low_rank {

class Tiles {
 public:
  Tiles(Flow& flow, std::string name, const MatrixShape& shape, double tolerance, Runs runs);

  void factor(const TileAssembly& assembly);
  void solve(const TiledMatrix<Complex>& sides) const;
  std::int64_t bytes() const;

 private:
  using Array = Handle<Complex[]>;
  /// A dense tile. A rank has few, and uses them in turn, which bounds how far it runs ahead.
  struct Workspace {
    Array tile;
    Handle<double[]> squares;
  };

  int owner(int i) const { return i % flow_->ranks(); }
  /// Low-rank, or on the diagonal the inverse of L's.
  const Array& tile(int i, int j) const { return tiles_[i * (i + 1) / 2 + j]; }
  Insertion how(const char* name, bool urgent = false) const {
    return {.name = name, .runs = runs_, .urgent = urgent};
  }

  void create_workspaces();
  void create_random();
  void factor_rows(const TileAssembly& assembly, int first, int end, int j);
  void measure(int i, int j, const Workspace& work) const;
  void update(int i, int j, int first, const Workspace& work) const;
  void invert_diagonal(int j, const Workspace& work);
  void compress(int i, int j, const Workspace& work) const;
  void sweep(const TiledMatrix<Complex>& sides, int column, Op op) const;

  Flow* flow_;
  std::string name_;
  MatrixShape shape_;
  int count_;
  double tolerance_;
  Runs runs_;
  std::vector<Array> tiles_;
  std::shared_ptr<std::atomic<std::int64_t>> own_bytes_;

  // Only while it is factored.
  std::vector<std::vector<Workspace>> workspaces_;  // by rank
  Array random_;
  Handle<dense::PivotCheck[]> last_check_;

  Batch<RowNorms> measuring_;
  Batch<Update> updating_{update_all};
  Batch<RangeFinder> compressing_{compress_all};
  Batch<std::int64_t> counting_;
  Batch<Elimination> eliminating_{eliminate_all};
  Batch<Substitution> substituting_{substitute_all};
};

}  // namespace selvage::block_low_rank
