#include "core/grid/coarse_blocks.hpp"

namespace selvage {
namespace {

constexpr std::int64_t least_mean_cells = 4096;

Block block_beside(const Block& finer, int level, int grid_box, const Box& cells) {
  return {grid_box, {}, cells, finer.owner, finer.home, {}, level};
}

std::vector<Block> following_finer(const Hierarchy& levels, int level, const Layout& layout) {
  const int finer = levels.finer_than(level);
  const Int3 ratio = levels.ratio_of(level);
  const auto rounded_up = [&](Int3 index) { return -coarse_index(-index, ratio); };
  std::vector<Block> blocks;
  for (int box = 0; box < std::ssize(levels[level].boxes()); ++box) {
    const int origin = levels.origin_of(level, box);
    const GridBox& fine_box = levels[finer].boxes()[origin];
    for (const int number : layout.within(fine_box.cells, finer)) {
      const Box own = fine_box.territory(layout[number].cells);
      const Box cells =
          Box{rounded_up(own.lo), rounded_up(own.hi)} & levels[level].boxes()[box].cells;
      if (!cells.empty()) blocks.push_back(block_beside(layout[number], level, box, cells));
    }
  }
  return blocks;
}

std::vector<Block> gathered(const Hierarchy& levels, int level, const Layout& layout) {
  const int finer = levels.finer_than(level);
  const LevelMap covered = levels.map(level, finer);
  const Int3 side = Int3::filled(gathered_block_side);
  std::vector<Block> blocks;
  for (int box = 0; box < std::ssize(levels[level].boxes()); ++box) {
    const Box& all = levels[level].boxes()[box].cells;
    const GridBox cut{all, -coarse_index(-all.extent(), side)};
    for_each_index(cut.patches(), [&](Int3 position) {
      const Box cells = cut.cells_of({position, position + Int3::filled(1)});
      const Box first = covered(Box{cells.lo, cells.lo + Int3::filled(1)});
      blocks.push_back(
          block_beside(layout[layout.within(first, finer).front()], level, box, cells));
    });
  }
  return blocks;
}

}  // namespace

std::vector<Block> coarse_blocks(const Hierarchy& levels, int level, const Layout& layout) {
  std::vector<Block> blocks = following_finer(levels, level, layout);
  if (levels[level].cells().volume() >= least_mean_cells * std::ssize(blocks)) return blocks;
  std::vector<Block> fewer = gathered(levels, level, layout);
  return fewer.size() < blocks.size() ? fewer : blocks;
}

}  // namespace selvage
