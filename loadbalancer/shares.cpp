#include "loadbalancer/shares.hpp"

#include <algorithm>
#include <numeric>

#include "loadbalancer/merging.hpp"

namespace selvage {
namespace {

/// A cut may miss its place by this part of the smallest share, which saves many thin blocks.
constexpr double share_tolerance = 0.02;

class Sharer {
 public:
  Sharer(const Costs& costs, std::span<const Share> shares, double cost) : costs_(costs) {
    double total = 0;
    for (const Share& share : shares) total += share.weight;
    double smallest = cost;
    for (const Share& share : shares) {
      if (share.weight <= 0) continue;
      const double length = cost * share.weight / total;
      ends_.push_back((ends_.empty() ? 0 : ends_.back()) + length);
      homes_.push_back(share.home);
      smallest = std::min(smallest, length);
    }
    slack_ = share_tolerance * smallest;
  }

  void assign(Block block) {
    block.cells = costs_.level().boxes()[block.grid_box].cells_of(block.patches);
    const double end = assigned_ + costs_.of(block.grid_box, block.patches);
    const Box patches = block.patches;
    if (share_at(assigned_ + slack_) < share_at(end - slack_) && patches.volume() > 1) {
      int axis = 2;
      while (patches.extent()[axis] == 1) --axis;
      const int middle = std::midpoint(patches.lo[axis], patches.hi[axis]);
      for (const Box& half : {patches.sliced(axis, patches.lo[axis], middle),
                              patches.sliced(axis, middle, patches.hi[axis])}) {
        block.patches = half;
        assign(block);
      }
      return;
    }
    block.home = homes_[share_at((assigned_ + end) / 2)];
    blocks_.push_back(block);
    assigned_ = end;
  }

  const std::vector<Block>& blocks() const { return blocks_; }

 private:
  std::ptrdiff_t share_at(double cost) const {
    return std::lower_bound(ends_.begin(), ends_.end() - 1, cost) - ends_.begin();
  }

  const Costs& costs_;
  std::vector<double> ends_;  // of the shares, as running costs
  std::vector<Home> homes_;
  double slack_ = 0;
  double assigned_ = 0;
  std::vector<Block> blocks_;
};

double cost_of_blocks(const Costs& costs, std::span<const Block> blocks) {
  double cost = 0;
  for (const Block& block : blocks) cost += costs.of(block.grid_box, block.patches);
  return cost;
}

}  // namespace

std::vector<Block> share_out(const Costs& costs, std::span<const Block> blocks,
                             std::span<const Share> shares) {
  const Costs by_cells(costs.level());
  const Costs& measure = cost_of_blocks(costs, blocks) > 0 ? costs : by_cells;
  Sharer sharer(measure, shares, cost_of_blocks(measure, blocks));
  for (const Block& block : blocks) sharer.assign(block);
  return merge_blocks(sharer.blocks());
}

std::vector<Block> share_out(const Level& level, std::span<const Block> blocks,
                             std::span<const Share> shares) {
  return share_out(Costs(level), blocks, shares);
}

}  // namespace selvage
