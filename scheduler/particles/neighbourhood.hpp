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
  Int3 ratio;  ///< The cells of the finest level in one of its own.
  Vec3 spacing;

  /// These three take a cell of the finest level.
  constexpr Int3 cell_for(Int3 finest) const { return coarse_index(finest, ratio) + shift; }
  constexpr bool sees(Int3 finest) const { return seen.contains(cell_for(finest)); }
  constexpr bool holds(Int3 finest) const {
    return shift == Int3{} && cells.contains(cell_for(finest));
  }
};

/// Gives a row the address and the position that it has for a viewer.
SELVAGE_FUNCTION void address_row(RowWord* row, Vec3 position, Int3 finest, const Viewer& viewer,
                                  bool is_owner) {
  const int number = number_in(viewer.seen, viewer.cell_for(finest));
  store_in(row, Address{viewer.block, is_owner ? number : ~number});
  for (int axis = 0; axis < 3; ++axis) {
    if (viewer.shift[axis] != 0) position[axis] += viewer.shift[axis] * viewer.spacing[axis];
  }
  store_in(row + RowFormat::position_word, position);
}

/// A box of the finest level's cells, divided into *buckets* that few viewers see.
struct BucketGrid {
  Box cells;
  Int3 size;  ///< Of a bucket.
  int first;

  constexpr Int3 position_of(Int3 cell) const { return coarse_index(cell - cells.lo, size); }
  constexpr Box positions() const {
    return {{}, position_of(cells.hi - Int3::filled(1)) + Int3::filled(1)};
  }
  constexpr int number_of(Int3 position) const { return first + number_in(positions(), position); }
};

/// What a block needs to address, in its own memory, the particles that stay within a cell of it.
struct Neighbourhood {
  std::vector<BucketGrid> grids;  ///< Those cells, in the first period.
  std::vector<Viewer> viewers;    ///< All that see any of them, in the order of the blocks.
  std::vector<int> starts;        ///< By bucket, in `members`; and then the end.
  std::vector<int> members;       ///< The viewers of each bucket, in ascending order.
  Box unseen;                     ///< Some of its own cells, whose particles are no block's ghosts.
};

}  // namespace selvage::particles
