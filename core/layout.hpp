#pragma once

#include <compare>
#include <span>

#include "level.hpp"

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

  Box stored_cells() const { return bounds(cells, widest); }
};

/// A level's blocks, with a spatial index. A block's number is its place in the list.
class Layout {
 public:
  Layout(const Level& level, std::vector<Block> blocks);

  const Level& level() const { return *level_; }
  const std::vector<Block>& blocks() const { return blocks_; }
  const Block& operator[](int block) const { return blocks_[block]; }

  /// All blocks, in the order of their owners.
  const std::vector<int>& by_owner() const { return by_owner_; }
  /// In ascending order.
  std::vector<int> owned_by(int rank) const;
  /// The blocks with a cell in `window`, in ascending order.
  std::vector<int> within(const Box& window) const;
  /// Likewise, but also those with a periodic image there.
  std::vector<int> near(const Box& window) const;

 private:
  struct Leaf {
    Int3 corner;  // a copy of the block's, which keeps the building of the tree in cache
    int block;
  };

  void build(std::size_t branch, int first, int last);
  static int widest_axis(std::span<const Leaf> leaves);
  void search(std::size_t branch, int first, int last, const Box& window,
              std::vector<int>& found) const;

  const Level* level_;
  std::vector<Block> blocks_;
  std::vector<int> by_owner_;  // blocks, ordered by owner and then by number
  std::vector<Leaf> leaves_;   // ordered so that each branch of the tree is a range
  std::vector<Box> branches_;  // the bounds of each branch; n has the children 2n and 2n + 1
};

}  // namespace selvage
