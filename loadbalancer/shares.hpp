#pragma once

#include <span>

#include "layout.hpp"

namespace selvage {

struct Share {
  Home home;
  double weight;
};

/// Divides one rank's blocks among its homes, by their cells and in proportion to the weights.
/// The cuts go across z where they can, since long rows are quick to copy between memories.
std::vector<Block> share_out(const Level& level, std::span<const Block> blocks,
                             std::span<const Share> shares);

}  // namespace selvage
