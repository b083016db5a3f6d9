#pragma once

#include "taskgraph/locality/reuse.hpp"

namespace selvage {

/// Cuts one block into a lattice of pieces: first the boundary layer, which feeds or awaits
/// messages, and then the rest to suit the processor. The outer pieces are open-ended, so every
/// ghost lies in one.
class PieceLattice {
 public:
  /// `boundary_layer` is the depth of the boundary layer at each face. `shape_for(extent)` gives
  /// the rest's largest piece.
  PieceLattice(const Box& cells, const std::array<int, 6>& boundary_layer,
               const std::function<Int3(Int3)>& shape_for);

  int size() const { return counts_[0] * counts_[1] * counts_[2]; }
  Box operator[](int piece) const;
  /// With the cuts of the interior moved back. The first pieces may become empty.
  PieceLattice skewed(Int3 by) const;
  /// Counts the pieces with z before y, the order in which skewed ones share the most.
  int z_first(int piece) const;
  /// 0 or 1, as on a chessboard.
  int colour_of(int piece) const;
  bool in_boundary_layer(int piece) const { return !interior_.overlaps((*this)[piece]); }

  /// Calls `visit(piece, part)` for each piece that holds a part of `box`.
  template <class Visit>
  void split(const Box& box, Visit visit) const {
    if (size() == 1 && !box.empty()) {
      visit(0, box);
      return;
    }
    for_each_index(pieces_of(box), [&](Int3 position) {
      const int piece = position[0] + counts_[0] * (position[1] + counts_[1] * position[2]);
      if (const Box part = box & (*this)[piece]; !part.empty()) visit(piece, part);
    });
  }

 private:
  Box pieces_of(const Box& box) const;

  Box interior_;
  std::array<std::vector<int>, 3> cuts_;
  Int3 counts_{};
};

/// How far a block's points and their halos may reach beyond its cells, generously.
Int3 farthest_reach(const Program& program);

/// Which plan a rank's blocks are cut for.
enum class Cut : std::uint8_t {
  plain,
  relocatable,  ///< Pieces may leave their device for another.
  overlapped,   ///< Blocks compute their margins, and so need no boundary layer.
};

/// The blocks of one rank on all levels, each with its pieces.
class LocalBlocks {
 public:
  LocalBlocks(const Program& program, const Layout& layout, int rank, const Target& target,
              Cut cut);

  std::size_t size() const { return blocks_.size(); }
  const PieceLattice& lattice_of(int block) const { return local(block).lattice; }
  /// The other ranks' blocks on the level `to` that are close enough to read from this rank's on
  /// the level `from`, in ascending order.
  const std::set<int>& neighbours(int from, int to) const { return neighbours_.at({from, to}); }
  /// Gives each worker one run of pieces, so that it keeps to the memory that it touched first.
  int worker_of(int block, int piece) const;
  const Reuse& reuse() const { return reuse_; }
  /// Where a piece comes in the order of the plan.
  int turn_of(int block, int piece) const {
    return reuse_.is_on ? lattice_of(block).z_first(piece) : piece;
  }
  /// Blocks on the cores that are much smaller than a piece are scheduled together, as a group.
  /// This is the first of the block's, if it is in one.
  std::optional<int> group_of(int block) const {
    return groups_[block] < 0 ? std::nullopt : std::optional(groups_[block]);
  }
  /// The pieces in which a device's block is staged to the cores.
  PieceLattice lattice_for_host(const Box& cells) const;
  /// Each piece along a diagonal delays an upwind sweep, so there are only as many as threads need.
  PieceLattice lattice_for_sweep(const Layout& layout, int block) const;

 private:
  struct Local {
    PieceLattice lattice;
    std::int64_t first_piece;  ///< Among those of its level.
    std::int64_t host_cells;   ///< Of its level, on this rank.
    std::int64_t level_pieces = 0;
  };

  const Local& local(int block) const { return blocks_[places_[block]]; }

  void add_level(const Program& program, const Layout& layout, const std::vector<int>& blocks,
                 Cut cut, Int3 reach);
  void group_small_blocks(const Layout& layout, const std::vector<int>& blocks,
                          std::int64_t most_cells);
  void find_neighbours(const Program& program, const Layout& layout, int rank, int from, int to,
                       Int3 margin);
  Int3 shape_on_host(Int3 extent, std::int64_t host_cells) const;

  std::vector<Local> blocks_;
  std::vector<int> places_;  // by block, among those
  std::vector<int> groups_;  // by block, or -1
  std::map<std::pair<int, int>, std::set<int>> neighbours_;
  Target target_;
  Reuse reuse_;
};

}  // namespace selvage
