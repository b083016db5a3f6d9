#pragma once

#include "taskgraph/locality/reuse.hpp"

namespace selvage {

/// Cuts one block into a lattice of tiles: first the rim, which feeds or awaits messages, and then
/// the rest to suit the processor. The outer tiles are open-ended, so every ghost lies in one.
class Tiling {
 public:
  /// `rim` is the depth of the rim at each face. `shape_for(extent)` gives the rest's largest tile.
  Tiling(const Box& cells, const std::array<int, 6>& rim,
         const std::function<Int3(Int3)>& shape_for);

  int size() const { return counts_[0] * counts_[1] * counts_[2]; }
  Box operator[](int tile) const;
  /// With the cuts of the interior moved back. The first tiles may become empty.
  Tiling skewed(Int3 by) const;
  /// Counts the tiles with z before y, the order in which skewed ones share the most.
  int z_first(int tile) const;
  bool in_rim(int tile) const { return !interior_.overlaps((*this)[tile]); }

  /// Calls `visit(tile, part)` for each tile that holds a part of `box`.
  template <class Visit>
  void split(const Box& box, Visit visit) const {
    if (size() == 1 && !box.empty()) {
      visit(0, box);
      return;
    }
    for_each_index(tiles_of(box), [&](Int3 position) {
      const int tile = position[0] + counts_[0] * (position[1] + counts_[1] * position[2]);
      if (const Box part = box & (*this)[tile]; !part.empty()) visit(tile, part);
    });
  }

 private:
  Box tiles_of(const Box& box) const;

  Box interior_;
  std::array<std::vector<int>, 3> cuts_;
  Int3 counts_{};
};

/// Which plan a rank's blocks are cut for.
enum class Cut : std::uint8_t {
  plain,
  roaming,     ///< Pieces may leave their device for another.
  overlapped,  ///< Blocks compute their margins, and so need no rim.
};

/// The blocks of one rank on all levels, each with its tiles.
class LocalBlocks {
 public:
  LocalBlocks(const Program& program, const Layout& layout, int rank, const Target& target,
              Cut cut);

  const std::map<int, Tiling>& tilings() const { return tilings_; }
  /// The other ranks' blocks on the level `to` that are close enough to read from this rank's on
  /// the level `from`, in ascending order.
  const std::set<int>& neighbours(int from, int to) const { return neighbours_.at({from, to}); }
  /// Gives each worker one run of tiles, so that it keeps to the memory that it touched first.
  int worker_of(int block, int tile) const;
  const Reuse& reuse() const { return reuse_; }
  /// Where a tile comes in the order of the plan.
  int turn_of(int block, int tile) const {
    return reuse_.is_on ? tilings_.at(block).z_first(tile) : tile;
  }
  /// The pieces in which a block on a device visits the cores.
  Tiling tiling_for_host(const Box& cells) const;

 private:
  /// Where a block's tiles start among those of its level.
  struct Turn {
    std::int64_t first_tile;
    std::int64_t level_tiles;
  };

  void add_level(const Program& program, const Layout& layout, const std::vector<int>& blocks,
                 Cut cut);
  void find_neighbours(const Program& program, const Layout& layout, int rank, int from, int to);
  Int3 shape_on_host(Int3 extent, std::int64_t host_cells) const;

  std::map<int, Tiling> tilings_;
  std::map<int, Turn> turns_;
  std::map<std::pair<int, int>, std::set<int>> neighbours_;
  Target target_;
  Reuse reuse_;
};

}  // namespace selvage
