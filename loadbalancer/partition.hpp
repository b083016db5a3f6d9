#pragma once

#include "layout.hpp"

namespace selvage {

/// Deals the patches to `ranks` along a Hilbert curve, by their cells, and groups them in blocks.
/// The work grows with the blocks, not the patches: a stretch with one owner is never opened.
std::vector<Block> partition(const Level& level, int ranks);

/// Joins blocks of one owner and home wherever they form a box. The result is ordered by owner.
std::vector<Block> merge_blocks(const std::vector<Block>& blocks);

}  // namespace selvage
