/// @file
/// L L^T factorisation of a complex-symmetric matrix in low-rank tiles, for GPUs.
#pragma once

#include <selvage/dense.hpp>

namespace selvage {

namespace block_low_rank {
class Tiles;
}

/// A part of a matrix.
struct MatrixBlock {
  int row;      ///< Of its first entry.
  int column;   ///< Of its first entry.
  int rows;     ///< Its height.
  int columns;  ///< Its width.
};

/// Inserts the tasks that write all entries of `block` to the start of the array `tile`, column by
/// column. `how` suits those of them that can run on a device.
using TileAssembly = std::function<void(const Insertion& how, const MatrixBlock& block,
                                        const Handle<Complex[]>& tile)>;

/// A `TileAssembly` that calls `filler` on the cores.
TileAssembly assembly_on_cores(Flow& flow, TiledMatrix<Complex>::Filler filler);

/// The factors of a matrix, with each matrix tile off the diagonal in low-rank form. All ranks must
/// make the same calls. They insert tasks into the flow, and only `bytes` waits for those.
class BlockLowRankFactors {
 public:
  /// Whether this build can use the GPUs of some rank. It waits until all ranks have called it.
  static bool has_gpus(Flow& flow);

  /// Assembles and factors the matrix, whose `shape` must be symmetric. Each tile of L L^T is
  /// within about `tolerance` of the matrix's, relative to its norm. There is no pivoting, and a
  /// tiny pivot fails the flow.
  BlockLowRankFactors(Flow& flow, const std::string& name, const MatrixShape& shape,
                      const TileAssembly& assembly, double tolerance, Runs runs = Runs::on_devices);

  /// Overwrites the right-hand sides with the solutions. Their tile size must be the matrix's.
  void solve(const TiledMatrix<Complex>& sides) const;

  /// Waits, and returns the size of the factor's values, summed over all ranks.
  std::int64_t bytes() const;

 private:
  std::shared_ptr<block_low_rank::Tiles> tiles_;
};

}  // namespace selvage
