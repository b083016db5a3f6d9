#pragma once

#include <span>

#include "core/grid/layout.hpp"
#include "loadbalancer/costs.hpp"

namespace selvage {

struct Share {
  Home home;
  double weight;
};

/// Divides one rank's blocks among its homes, by their costs and in proportion to the weights.
/// The cuts go across z where they can, since long rows are quick to copy between memories.
/// Blocks that cost nothing in all are divided by their cells.
std::vector<Block> share_out(const Costs& costs, std::span<const Block> blocks,
                             std::span<const Share> shares);

/// Likewise, by their cells.
std::vector<Block> share_out(const Level& level, std::span<const Block> blocks,
                             std::span<const Share> shares);

}  // namespace selvage
