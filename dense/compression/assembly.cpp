#include "dense/compression/assembly.hpp"

#include "dense/compression/cross.hpp"

namespace selvage::compression {

Block assemble(const ClusterTree& tree, int row_cluster, int column_cluster, const Entries& entries,
               double tolerance) {
  constexpr double share = 0.3;  // of the tolerance; the factorisation needs the rest
  const Range rows{tree[row_cluster].first, tree[row_cluster].size};
  const Range columns{tree[column_cluster].first, tree[column_cluster].size};
  Block block;
  block.rows = rows.size;
  block.columns = columns.size;
  block.is_diagonal = row_cluster == column_cluster;

  if (tree.are_distant(row_cluster, column_cluster)) {
    if (const auto crosses = cross_approximation(entries, rows, columns, share * tolerance)) {
      block.allowance = tolerance * norm_of(*crosses);
      block.low = truncated(*crosses, share * block.allowance);
      block.truncated_rank = block.low.rank();
      return block;
    }
  }
  if (tree.is_leaf(row_cluster)) {
    entries(rows.first, columns.first, block.full_view());
    block.allowance = tolerance * std::sqrt(squared_norm(block.full.view()));
    return block;
  }
  block.is_leaf = false;
  block.divide();
  for_quarters(block, [&](int row, int column) {
    block.quarter(row, column) =
        assemble(tree, 2 * row_cluster + row, 2 * column_cluster + column, entries, tolerance);
  });
  for (const Block& part : block.quarters)
    block.allowance = std::hypot(block.allowance, part.allowance);
  return block;
}

}  // namespace selvage::compression
