// The public class, and its checks.
#include <fmt/format.h>
#include <selvage/block_low_rank.hpp>

#include "dense/blas.hpp"
#include "dense/block_low_rank/tiles.hpp"
#include "dense/tolerance.hpp"

namespace selvage {

TileAssembly assembly_on_cores(Flow& flow, TiledMatrix<Complex>::Filler filler) {
  return [&flow, shared = std::make_shared<const TiledMatrix<Complex>::Filler>(std::move(filler))](
             const Insertion& how, const MatrixBlock& block, const Handle<Complex[]>& tile) {
    const auto fill = [shared, block](Site& /*site*/, std::span<Complex> values) {
      (*shared)(block.row, block.column, {values.data(), block.rows, block.columns});
    };
    flow.insert({.name = how.name}, fill, write(tile));
  };
}

bool BlockLowRankFactors::has_gpus([[maybe_unused]] Flow& flow) {
#ifdef SELVAGE_GPU_BLAS
  return flow.device_memory() > 0;
#else
  return false;
#endif
}

BlockLowRankFactors::BlockLowRankFactors(Flow& flow, const std::string& name,
                                         const MatrixShape& shape, const TileAssembly& assembly,
                                         double tolerance, Runs runs) {
  dense::require_tolerance(name, tolerance);
  if (!shape.is_symmetric || shape.rows != shape.columns || shape.rows < 1 || shape.tile < 1 ||
      shape.tile_rows() > MatrixShape::most_tiles) {
    throw std::invalid_argument(fmt::format(
        "matrix '{}' is {} by {}, in tiles of {}. Make it symmetric, with 1 to {} tiles a side.",
        name, shape.rows, shape.columns, shape.tile, MatrixShape::most_tiles));
  }
#ifdef SELVAGE_DENSE_ON_CORES
  runs = Runs::on_cores;
#endif
  dense::openblas();
  tiles_ = std::make_shared<block_low_rank::Tiles>(flow, name, shape, tolerance, runs);
  tiles_->factor(assembly);
}

void BlockLowRankFactors::solve(const TiledMatrix<Complex>& sides) const { tiles_->solve(sides); }

std::int64_t BlockLowRankFactors::bytes() const { return tiles_->bytes(); }

}  // namespace selvage
