#include "partition.hpp"

#include <algorithm>
#include <map>

#include "curve.hpp"

namespace selvage {
namespace {

/// A cut may move by this part of a rank's share to reach a coarser boundary of the curve. A rank
/// has two cuts, so that costs under 1% in balance.
constexpr double cut_tolerance = 0.0049;

/// The curve's two halves meet across this axis. Ties go to z, which keeps rows whole.
int longest_axis(Int3 extent, Int3 tie_break) {
  int longest = 2;
  for (const int axis : {1, 0}) {
    if (std::pair(extent[axis], tie_break[axis]) > std::pair(extent[longest], tie_break[longest])) {
      longest = axis;
    }
  }
  return longest;
}

std::vector<int> boxes_along_the_curve(const Level& level) {
  const Box& around = level.grid().cells;
  const Stretch curve(around, longest_axis(around.extent(), {}));
  std::map<std::int64_t, int> by_position;
  for (int box = 0; box < std::ssize(level.boxes()); ++box) {
    const Box& cells = level.boxes()[box].cells;
    const Int3 extent = cells.extent();
    by_position[curve.position_of(cells.lo + Int3{extent[0] / 2, extent[1] / 2, extent[2] / 2})] =
        box;
  }
  std::vector<int> order;
  order.reserve(by_position.size());
  for (const auto& entry : by_position) order.push_back(entry.second);
  return order;
}

class Dealer {
 public:
  Dealer(const Level& level, int ranks)
      : level_(level), ranks_(ranks), share_(static_cast<double>(level.cells().volume()) / ranks) {}

  void deal(int box, const Stretch& stretch) {
    const Box cells = level_.boxes()[box].cells_of(stretch.box());
    const double first = static_cast<double>(dealt_) / share_;
    const double last = static_cast<double>(dealt_ + cells.volume()) / share_;
    const bool holds_a_cut = owner(first + cut_tolerance) < owner(last - cut_tolerance);
    if (holds_a_cut && stretch.box().volume() > 1) {
      for (const Stretch& part : stretch.parts()) deal(box, part);
      return;
    }
    blocks_.push_back({box, stretch.box(), cells, owner((first + last) / 2)});
    dealt_ += cells.volume();
  }

  const std::vector<Block>& blocks() const { return blocks_; }

 private:
  int owner(double shares) const { return std::clamp(static_cast<int>(shares), 0, ranks_ - 1); }

  const Level& level_;
  int ranks_;
  double share_;
  std::int64_t dealt_ = 0;
  std::vector<Block> blocks_;
};

}  // namespace

std::vector<Block> partition(const Level& level, int ranks) {
  Dealer dealer(level, ranks);
  for (const int index : boxes_along_the_curve(level)) {
    const GridBox& box = level.boxes()[index];
    dealer.deal(index, Stretch(box.patches(), longest_axis(box.patch_counts, box.cells.extent())));
  }
  return merge_blocks(dealer.blocks());
}

std::vector<Block> merge_blocks(const std::vector<Block>& blocks) {
  std::map<std::tuple<int, Home, int>, std::vector<Block>> groups;
  for (const Block& block : blocks)
    groups[{block.owner, block.home, block.grid_box}].push_back(block);
  std::vector<Block> merged;
  for (auto& [key, group] : groups) {
    join_all(group, [](const Block& a, const Block& b) -> std::optional<Block> {
      const std::optional<Box> patches = joined(a.patches, b.patches);
      if (!patches) return std::nullopt;
      return Block{a.grid_box, *patches, bounds(a.cells, b.cells), a.owner, a.home};
    });
    merged.insert(merged.end(), group.begin(), group.end());
  }
  return merged;
}

}  // namespace selvage
