#include "shares.hpp"

#include <algorithm>
#include <numeric>

#include "partition.hpp"

namespace selvage {
namespace {

/// A cut may miss its place by this part of the smallest share, which saves many thin blocks.
constexpr double share_tolerance = 0.02;

class Sharer {
 public:
  Sharer(const Level& level, std::span<const Share> shares, double cells) : level_(level) {
    double total = 0;
    for (const Share& share : shares) total += share.weight;
    double smallest = cells;
    for (const Share& share : shares) {
      if (share.weight <= 0) continue;
      const double length = cells * share.weight / total;
      ends_.push_back((ends_.empty() ? 0 : ends_.back()) + length);
      homes_.push_back(share.home);
      smallest = std::min(smallest, length);
    }
    slack_ = share_tolerance * smallest;
  }

  void deal(Block block) {
    block.cells = level_.boxes()[block.grid_box].cells_of(block.patches);
    const double end = dealt_ + static_cast<double>(block.cells.volume());
    const Box patches = block.patches;
    if (share_at(dealt_ + slack_) < share_at(end - slack_) && patches.volume() > 1) {
      int axis = 2;
      while (patches.extent()[axis] == 1) --axis;
      const int middle = std::midpoint(patches.lo[axis], patches.hi[axis]);
      for (const Box& half : {patches.sliced(axis, patches.lo[axis], middle),
                              patches.sliced(axis, middle, patches.hi[axis])}) {
        block.patches = half;
        deal(block);
      }
      return;
    }
    block.home = homes_[share_at((dealt_ + end) / 2)];
    blocks_.push_back(block);
    dealt_ = end;
  }

  const std::vector<Block>& blocks() const { return blocks_; }

 private:
  std::ptrdiff_t share_at(double cells) const {
    return std::lower_bound(ends_.begin(), ends_.end() - 1, cells) - ends_.begin();
  }

  const Level& level_;
  std::vector<double> ends_;  // of the shares, counted in cells
  std::vector<Home> homes_;
  double slack_ = 0;
  double dealt_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace

std::vector<Block> share_out(const Level& level, std::span<const Block> blocks,
                             std::span<const Share> shares) {
  double cells = 0;
  for (const Block& block : blocks) cells += static_cast<double>(block.cells.volume());
  Sharer sharer(level, shares, cells);
  for (const Block& block : blocks) sharer.deal(block);
  return merge_blocks(sharer.blocks());
}

}  // namespace selvage
