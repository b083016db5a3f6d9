#pragma once

#include <compare>

#include "core/grid/box_tree.hpp"
#include "core/grid/hierarchy.hpp"
#include "core/grid/points.hpp"

#include <map>
#include <memory>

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
  int level = 0;    ///< Above 0, `patches` is empty: see `Layout::patches_in`.

  Box stored_cells() const { return bounds(cells, widest); }
  /// Whether the two lie in the memory of one processor, whose kernels can thus reach both.
  bool shares_home_with(const Block& other) const {
    return owner == other.owner && home == other.home && !home.streamed;
  }
  bool operator==(const Block&) const = default;
};

/// Some patches of one of a level's boxes.
struct PatchRange {
  int number;  ///< Of the box.
  GridBox box;
  Box positions;

  Box cells() const { return box.cells_of(positions); }
  Box cells_at(Int3 position) const { return box.cells_of({position, position + Int3::filled(1)}); }
  /// The positions of those with a cell in `window`.
  Box overlapping(const Box& window) const;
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
  /// Orders blocks of one level by their places, which do not depend on the numbering.
  std::vector<int> by_place(std::vector<int> blocks) const;
  /// The one with the same cells as a block of another layout.
  std::optional<int> find(const Block& block) const;
  /// Whether all blocks of these two levels have one owner and one home.
  bool are_in_one_place(int level, int other) const;
  /// Whether all blocks of the next finer level that touch this one share its home.
  bool has_finer_at_home(int block) const;

  /// Whether the level may end inside the domain.
  bool is_partial(int level) const { return tiers_[level].is_partial; }
  /// The points that a block owns. Where its level ends, those include the nodes, faces and edges
  /// on the high sides of its cells. On a periodic side they then keep the index that lies beyond
  /// the period.
  const BoxSet& points_of(const Points& points, int block) const;
  /// Those in a region, which names each point by its first period.
  BoxSet points_of(const Points& points, int block, const BoxSet& region) const {
    return points_of(points, block, region, (*this)[block].cells);
  }
  /// Those of them that go with some `cells`.
  BoxSet points_of(const Points& points, int block, const BoxSet& region, const Box& cells) const;

  /// Likewise for any box of a refined level's cells, as if it were a block.
  BoxSet points_around(const Points& points, int level, const Box& cells) const;

  /// The boxes of patches that make up one of the input's levels.
  const std::vector<GridBox>& boxes_of(int level) const {
    return level == 0 ? this->level().boxes() : cover_[level];
  }
  std::vector<PatchRange> patches_in(int block) const;
  /// Numbers the patches of each level as `Level` does.
  std::int64_t patch_id(int level, int box, Int3 position) const;

  /// Resuming then fills the cells that `before` lacked, from the next coarser level.
  void follow(const Layout& before);
  bool follows_another() const { return !former_.empty(); }
  /// The boxes of that layout's refined level which overlap `window`.
  std::vector<Box> former_within(const Box& window, int level) const;

 private:
  struct Tier {
    const Level* level;
    std::vector<int> by_owner;  // blocks, ordered by owner and then by number
    BoxTree tree;
    bool is_partial = false;
    bool is_in_one_place = false;
    Int3 ratio = {};  // to the level before
  };
  /// The cover of one refined level.
  struct CoverIndex {
    explicit CoverIndex(const std::vector<GridBox>& boxes);
    std::vector<Box> cells;
    BoxTree tree;
    std::vector<std::int64_t> first_patches;
  };

  /// Adds a tier of the blocks from `first` up to `end`.
  void index(const Level& level, int first, int end);

  std::vector<Block> blocks_;
  std::vector<Block> others_;
  Cover cover_;
  std::vector<CoverIndex> indices_;  // these two by level
  std::vector<CoverIndex> former_;
  std::vector<Tier> tiers_;  // by level
  /// What has been worked out for each block. Threads and copies share it.
  struct Answers;
  std::shared_ptr<Answers> answers_;
};

}  // namespace selvage
