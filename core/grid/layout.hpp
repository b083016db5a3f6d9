#pragma once

#include <compare>

#include "core/grid/box_tree.hpp"
#include "core/grid/hierarchy.hpp"

namespace selvage {

/// The cores and their memory, wherever a number stands for one of a rank's devices.
inline constexpr int host = -1;

/// Where in its rank a block lives.
struct Home {
  int device = host;      ///< Which runs its kernels.
  bool streamed = false;  ///< The device has no room for it, so it lies in the host's memory.

  int memory() const { return streamed ? host : device; }
  auto operator<=>(const Home&) const = default;
};

/// The unit of storage: a box of patches with one home, held as one array per variable.
struct Block {
  int grid_box;
  Box patches;
  Box cells;
  int owner;
  Home home = {};
  Box widest = {};  ///< If steps overlap: its cells with their widest margin.
  int level = 0;    ///< Above 0, `patches` is empty.

  Box stored_cells() const { return bounds(cells, widest); }
};

/// All ranks' blocks, with a spatial index. They are numbered on through the levels.
class Layout {
 public:
  Layout(const Level& level, std::vector<Block> blocks);
  /// Takes the blocks of the input's levels, in the order of those, and works out the blocks of the
  /// coarsened ones. The refined ones make up `cover`.
  Layout(const Hierarchy& levels, std::vector<Block> blocks, Cover cover = {});

  int levels() const { return static_cast<int>(tiers_.size()); }
  const Level& level(int number = 0) const { return *tiers_[number].level; }
  /// Those of level 0.
  const std::vector<Block>& blocks() const { return blocks_; }
  /// Those of all the input's levels.
  std::vector<Block> given_blocks() const;
  const Cover& cover() const { return cover_; }
  int size() const { return static_cast<int>(blocks_.size() + others_.size()); }
  const Block& operator[](int block) const {
    return block < std::ssize(blocks_) ? blocks_[block] : others_[block - blocks_.size()];
  }

  /// The blocks of level 0, in the order of their owners.
  const std::vector<int>& by_owner() const { return tiers_.front().by_owner; }
  /// The rest give blocks in ascending order.
  std::vector<int> on_level(int level) const;
  std::vector<int> owned_by(int rank, int level = 0) const;
  std::vector<int> on_all_levels_of(int rank) const;
  /// Those with a cell in `window`.
  std::vector<int> within(const Box& window, int level = 0) const;
  /// Likewise, but also those with a periodic image there.
  std::vector<int> near(const Box& window, int level = 0) const;

  /// Resuming then fills the cells that `before` lacked, from the next coarser level.
  void follow(const Layout& before) { former_ = before.cover_; }
  /// If it follows no layout, this is empty.
  const Cover& former_cover() const { return former_; }

 private:
  struct Tier {
    const Level* level;
    std::vector<int> by_owner;  // blocks, ordered by owner and then by number
    BoxTree tree;
  };

  /// Adds a tier of the blocks from `first` up to `end`.
  void index(const Level& level, int first, int end);

  std::vector<Block> blocks_;
  std::vector<Block> others_;
  Cover cover_;
  Cover former_;
  std::vector<Tier> tiers_;  // by level
};

}  // namespace selvage
