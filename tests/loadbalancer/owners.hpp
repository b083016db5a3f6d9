#pragma once

#include <algorithm>

#include "core/grid/layout.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {

/// The owner of each patch, by its number. Checks that the blocks tile the level, in owners' order.
inline std::vector<int> owners_of(const Level& level, const std::vector<Block>& blocks) {
  std::vector<int> owners(level.patch_count(), -1);
  std::int64_t assigned = 0;
  for (const Block& block : blocks) {
    EXPECT_EQ(block.cells, level.boxes()[block.grid_box].cells_of(block.patches));
    for_each_index(block.patches,
                   [&](Int3 at) { owners.at(level.patch_id(block.grid_box, at)) = block.owner; });
    assigned += block.patches.volume();
  }
  EXPECT_EQ(assigned, level.patch_count());
  EXPECT_EQ(std::count(owners.begin(), owners.end(), -1), 0);
  EXPECT_TRUE(std::is_sorted(blocks.begin(), blocks.end(),
                             [](const Block& a, const Block& b) { return a.owner < b.owner; }));
  return owners;
}

/// Up to three boxes, with patches of unequal sizes.
inline Level random_level(Dice& dice, int most_patches_a_side) {
  std::vector<GridBox> boxes(dice.between(1, 3));
  Int3 corner{};
  for (GridBox& box : boxes) {
    box.patch_counts = dice.between(Int3::filled(1), Int3::filled(most_patches_a_side));
    box.cells = {corner, corner + dice.between(box.patch_counts, box.patch_counts * 3)};
    corner = box.cells.hi;
  }
  if (dice.one_in(2)) std::swap(boxes.front(), boxes.back());
  return level_of(boxes);
}

}  // namespace selvage::test
