#pragma once

#include "core/grid/layout.hpp"

namespace selvage {

/// What a regrid or a new balance has changed. A block is *kept* if both layouts have its cells.
class LayoutDiff {
 public:
  LayoutDiff(const Layout& before, const Layout& after);

  /// The new number of a former block, or -1 if it is gone.
  int heir_of(int former) const { return heirs_[former]; }
  /// Whether the level has the same patches and blocks, with the same numbers, owners and homes.
  bool is_same(int level) const { return is_same_[level]; }
  /// Whether a block that has come or gone overlaps `window`, or a kept one that touches such a
  /// block, and so may own other points. Periodic images count too.
  bool is_disturbed(const Box& window, int level) const;

 private:
  const Layout* after_;
  std::vector<int> heirs_;
  std::vector<bool> is_same_;       // by level
  std::vector<BoxTree> disturbed_;  // likewise
};

}  // namespace selvage
