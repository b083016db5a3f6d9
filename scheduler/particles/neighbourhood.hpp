#pragma once

#include <vector>

#include "scheduler/particles/locator.hpp"
#include "scheduler/particles/rows.hpp"

namespace selvage::particles {

/// A block that sees some cells, or a periodic image of them.
struct Viewer {
  int block;
  Box cells;  ///< Its own.
  Box seen;
  Int3 shift;  ///< To the image that it sees.

  constexpr bool owns(Int3 cell) const { return shift == Int3{} && cells.contains(cell); }
};

/// Gives a row the address and the position that it has for a viewer.
SELVAGE_FUNCTION void address_row(RowWord* row, Vec3 position, Int3 cell, const Viewer& viewer,
                                  bool is_owner, const Vec3& spacing) {
  const int number = number_in(viewer.seen, cell + viewer.shift);
  store_in(row, Address{viewer.block, is_owner ? number : ~number});
  for (int axis = 0; axis < 3; ++axis) {
    if (viewer.shift[axis] != 0) position[axis] += viewer.shift[axis] * spacing[axis];
  }
  store_in(row + RowFormat::position_word, position);
}

/// What a block needs to address, in its own memory, the particles that stay within a cell of it.
struct Neighbourhood {
  std::vector<Box> cells;       ///< Those, in the first period.
  std::vector<Viewer> viewers;  ///< All that see any of them, in the order of the blocks.
};

}  // namespace selvage::particles
