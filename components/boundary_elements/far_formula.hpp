// The loops over a kernel `Parts kernel(Fields test, Fields source)`, for a file with kernels.
#pragma once

#include <selvage/site_loop.hpp>

#include "boundary_elements/galerkin_matrix.hpp"

namespace selvage::components::bem {

template <class Kernel>
void fill_far_column(const Kernel& kernel, Fields tests, Fields source, int count,
                     double* __restrict parts) {
  for (std::ptrdiff_t n = 0; n < count; ++n) {
    const Parts entry = kernel(tests + n, source);
    parts[2 * n] = entry.real;
    parts[2 * n + 1] = entry.imaginary;
  }
}

template <class Kernel>
struct FarEntries {
  Kernel kernel;
  const TileWork* tiles;
  std::int64_t most_entries;

  SELVAGE_FUNCTION void operator()(std::int64_t number) const {
    const TileWork& tile = tiles[number / most_entries];
    const auto entry = static_cast<int>(number % most_entries);
    const int column = entry / tile.block.rows;
    if (column >= tile.block.columns) return;
    tile.entries[entry] = kernel(tile.tests + entry % tile.block.rows, tile.sources + column);
  }
};

struct NearEntries {
  static constexpr int threads_of_tile = 4096;
  const TileWork* tiles;

  SELVAGE_FUNCTION void operator()(std::int64_t number) const {
    const TileWork& tile = tiles[number / threads_of_tile];
    const MatrixBlock& block = tile.block;
    for (std::int64_t n = number % threads_of_tile; n < tile.near_count; n += threads_of_tile) {
      const NearEntry& near = tile.near[n];
      tile.entries[near.row - block.row + (near.column - block.column) * block.rows] = near.value;
    }
  }
};

template <class Kernel>
FarFormula far_formula(const Kernel& kernel) {
  const auto fill_column = [kernel](Fields tests, Fields source, int count, Complex* column) {
    fill_far_column(kernel, tests, source, count, reinterpret_cast<double*>(column));
  };
  const auto assemble = [kernel, fill_column](Site& site, std::span<const TileWork> tiles) {
    const TileWork* table = site.upload(std::vector(tiles.begin(), tiles.end())).data();
    const auto count = static_cast<std::int64_t>(tiles.size());
    std::int64_t most_entries = 0;
    for (const TileWork& tile : tiles) {
      const std::int64_t rows = tile.block.rows;
      most_entries = std::max(most_entries, rows * tile.block.columns);
      for (int j = 0; j < tile.block.columns && site.kind != Site::Kind::gpu; ++j) {
        fill_column(tile.tests, tile.sources + j, tile.block.rows,
                    reinterpret_cast<Complex*>(tile.entries + j * rows));
      }
    }
    if (site.kind == Site::Kind::gpu)
      for_each(site, "far entries", count * most_entries,
               FarEntries<Kernel>{kernel, table, most_entries});
    for_each(site, "near entries", count * NearEntries::threads_of_tile, NearEntries{table});
  };
  return {Kernel::fields, fill_column, Batch<TileWork>(assemble)};
}

}  // namespace selvage::components::bem
