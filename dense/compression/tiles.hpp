// A compressed matrix as tiles that are assigned to the ranks, and the tasks between them.
#pragma once

#include "dense/compression/block.hpp"

namespace selvage::compression {

class Tiles {
 public:
  Tiles(Flow& flow, std::string name, std::shared_ptr<const ClusterTree> tree);

  void assemble(Entries entries, double tolerance);
  void factor();
  void solve(const TiledMatrix<Complex>& sides);
  std::int64_t bytes();

 private:
  const Handle<Block>& tile(int i, int j) const { return tiles_[i * (i + 1) / 2 + j]; }
  int priority(int column, int step) const;
  void sweep(const TiledMatrix<Complex>& sides, int column, Op op);

  Flow* flow_;
  std::string name_;
  std::shared_ptr<const ClusterTree> tree_;
  int count_;
  std::vector<Handle<Block>> tiles_;
  std::vector<Handle<double>> tiny_pivots_;
};

}  // namespace selvage::compression
