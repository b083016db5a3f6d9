#pragma once

#include "scheduler/memory/storage.hpp"

namespace selvage {

/// Finds the patches of a finer level that lie over some cells, or within a margin of them.
struct PatchFinder {
  Int3 margin;
  Int3 ratio;
  Int3 first_cell;  ///< Of patch 0, on the finer level.
  Int3 patch_size;
  Box positions;  ///< All that there are.

  constexpr Box holding(const Box& fine) const {
    const Int3 one = Int3::filled(1);
    return positions & Box{coarse_index(fine.lo - first_cell, patch_size),
                           coarse_index(fine.hi - one - first_cell, patch_size) + one};
  }
  constexpr Box over(const Box& coarse) const {
    Box fine = coarse.grown(margin);
    for (int axis = 0; axis < 3; ++axis) {
      fine.lo[axis] *= ratio[axis];
      fine.hi[axis] *= ratio[axis];
    }
    return holding(fine);
  }
};

/// The patches over the flagged cells of these blocks, in rows that may overlap. The flags are read
/// where they lie. No job may be running.
std::vector<Box> patches_over_flags(const PatchFinder& finder, int slot,
                                    std::span<const int> blocks, const Layout& layout,
                                    const Storage& storage, const Backend& backend);

}  // namespace selvage
