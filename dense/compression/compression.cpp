// The public classes, and their checks.
#include <fmt/format.h>
#include <selvage/compression.hpp>

#include "dense/blas.hpp"
#include "dense/compression/tiles.hpp"
#include "dense/tolerance.hpp"

namespace selvage {

Clusters Clusters::for_block_low_rank(std::span<const Ball> unknowns, int most_tiles) {
  return {unknowns, most_tiles, 3};
}

Clusters::Clusters(std::span<const Ball> unknowns, int most_tiles)
    : Clusters(unknowns, most_tiles, 8) {}

Clusters::Clusters(std::span<const Ball> unknowns, int most_tiles, int least_side) {
  constexpr std::size_t most_unknowns = std::size_t{1} << 30;
  if (unknowns.empty() || unknowns.size() > most_unknowns || most_tiles < 1) {
    throw std::invalid_argument(
        fmt::format("{} unknowns cannot form up to {} tiles. Give 1 to 2^30, and at least 1 tile.",
                    unknowns.size(), most_tiles));
  }
  for (const Ball& ball : unknowns) {
    if (ball.radius >= 0 && std::isfinite(ball.radius + dot(ball.centre, ball.centre))) continue;
    throw std::invalid_argument(
        fmt::format("unknown {} has no place. Give it a finite centre and a radius of 0 or more.",
                    &ball - unknowns.data()));
  }
  tree_ = std::make_shared<const compression::ClusterTree>(unknowns, most_tiles, least_side);
}

std::span<const int> Clusters::order() const { return tree_->order(); }

int Clusters::tile() const { return tree_->tile_size(); }

CompressedFactors::CompressedFactors(Flow& flow, const std::string& name, const Clusters& clusters,
                                     Entries entries, double tolerance) {
  dense::require_tolerance(name, tolerance);
  dense::openblas();
  tiles_ = std::make_shared<compression::Tiles>(flow, name, clusters.tree_);
  tiles_->assemble(std::move(entries), tolerance);
  tiles_->factor();
}

/// A row has its part of a full leaf, and on each level of clusters a rank that grows with the
/// digits. The factors are below what even a thin strip takes at the longest waves.
double CompressedFactors::least_bytes(int unknowns, double tolerance) {
  const double levels = std::max(std::log2(unknowns / 100.0), 0.0);
  return unknowns * (std::min(8.0 * unknowns, 800.0) - 50 * std::log10(tolerance) * levels);
}

void CompressedFactors::solve(const TiledMatrix<Complex>& sides) const { tiles_->solve(sides); }

std::int64_t CompressedFactors::bytes() const { return tiles_->bytes(); }

}  // namespace selvage
