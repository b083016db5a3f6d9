// How tiles are assigned to the ranks.
#pragma once

namespace selvage::dense {

/// Block-cyclic, on the squarest grid of ranks that is no wider than tall. Tall grids share a
/// panel's work.
inline int owner_of_tile(int i, int j, int ranks) {
  int across = 1;
  for (int divisor = 2; divisor * divisor <= ranks; ++divisor) {
    if (ranks % divisor == 0) across = divisor;
  }
  return i % (ranks / across) * across + j % across;
}

}  // namespace selvage::dense
