// Sums of blocks: updates pile up, and are then settled at once.
#pragma once

#include "dense/compression/block.hpp"

namespace selvage::compression {

/// c += u v^T
void add_low_rank(Block& c, ConstView u, ConstView v);

/// Leaves this block in one form. Its quarters, if it keeps them, are still to be settled.
void settle(Block& c);

}  // namespace selvage::compression
