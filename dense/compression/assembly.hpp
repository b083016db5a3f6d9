#pragma once

#include "dense/compression/block.hpp"

namespace selvage::compression {

/// The block between two clusters of one depth.
Block assemble(const ClusterTree& tree, int row_cluster, int column_cluster, const Entries& entries,
               double tolerance);

}  // namespace selvage::compression
