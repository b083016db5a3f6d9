#pragma once

#include "core/grid/layout.hpp"

namespace selvage {

/// Joins blocks of one owner and home wherever they form a box. The result is ordered by owner.
std::vector<Block> merge_blocks(std::vector<Block> blocks);

}  // namespace selvage
