#include "loadbalancer/refined_level.hpp"

#include <algorithm>
#include <cmath>

#include "loadbalancer/bottleneck.hpp"
#include "loadbalancer/curve.hpp"
#include "loadbalancer/merging.hpp"

namespace selvage {
namespace {

/// Those of the patches whose first cells lie in `window`.
Box starting_in(const PatchRange& patches, const Box& window) {
  const Box shared = patches.box.cells & window;
  if (shared.empty()) return {};
  const Int3 one = Int3::filled(1);
  Box positions{patches.box.patch_at(shared.lo), patches.box.patch_at(shared.hi - one) + one};
  const Int3 first = patches.cells_at(positions.lo).lo;
  for (int axis = 0; axis < 3; ++axis) positions.lo[axis] += first[axis] < shared.lo[axis] ? 1 : 0;
  return positions & patches.positions;
}

/// The patches of some boxes in the order of their first cells on the curve. It opens a stretch of
/// that only when an answer lies within.
class CoverOrder final : public Chain {
 public:
  using Cost = std::function<double(const PatchRange&)>;

  CoverOrder(const Box& domain, const std::vector<GridBox>& boxes, Cost cost_of)
      : cost_of_(std::move(cost_of)), root_{Stretch(domain, 0)} {
    for (int number = 0; number < std::ssize(boxes); ++number) {
      root_.patches.push_back({number, boxes[number], boxes[number].patches()});
      root_.end += boxes[number].patches().volume();
    }
    root_.after = whole_load;
  }

  std::int64_t size() const override { return root_.end; }
  std::int64_t load_before(std::int64_t position) const override {
    return first_link([&](const Node& node) { return node.end > position; }).before;
  }
  ChainLink link_beyond(std::int64_t load, std::int64_t /*from*/) const override {
    return first_link([&](const Node& node) { return node.after > load; });
  }

  std::vector<PatchRange> between(std::int64_t first, std::int64_t end) const {
    std::vector<PatchRange> patches;
    collect(root_, first, end, patches);
    return patches;
  }

 private:
  /// Loads are whole parts of this, so that sums are exact.
  static constexpr std::int64_t whole_load = std::int64_t{1} << 49;

  struct Node {
    Stretch stretch;
    std::vector<PatchRange> patches = {};
    std::int64_t first = 0;  ///< These two are positions,
    std::int64_t end = 0;
    std::int64_t before = 0;  ///< and these the loads up to them.
    std::int64_t after = 0;
    std::vector<Node> parts = {};
  };

  /// If nothing in the node costs anything, patches cost their cells.
  void share_load(Node& node) const {
    std::vector<double> costs{0};
    std::vector<double> cells{0};
    for (const Node& part : node.parts) {
      costs.push_back(costs.back());
      cells.push_back(cells.back());
      for (const PatchRange& patches : part.patches) {
        costs.back() += cost_of_(patches);
        cells.back() += static_cast<double>(patches.cells().volume());
      }
    }
    const std::vector<double>& running = costs.back() > 0 ? costs : cells;
    const auto load_before = [&](std::size_t part) {
      return node.before + std::llround(running[part] / running.back() *
                                        static_cast<double>(node.after - node.before));
    };
    for (std::size_t part = 0; part < node.parts.size(); ++part) {
      node.parts[part].before = load_before(part);
      node.parts[part].after = load_before(part + 1);
    }
  }

  std::vector<Node>& parts_of(Node& node) const {
    if (!node.parts.empty()) return node.parts;
    std::int64_t position = node.first;
    for (const Stretch& stretch : node.stretch.parts()) {
      Node part{stretch, {}, position};
      for (PatchRange patches : node.patches) {
        patches.positions = starting_in(patches, stretch.box());
        if (patches.positions.empty()) continue;
        part.patches.push_back(patches);
        position += patches.positions.volume();
      }
      part.end = position;
      if (!part.patches.empty()) node.parts.push_back(std::move(part));
    }
    share_load(node);
    return node.parts;
  }

  /// The first patch at whose end the chain has gone `far_enough`.
  template <class FarEnough>
  ChainLink first_link(const FarEnough& far_enough) const {
    if (!far_enough(root_)) return {size(), whole_load, whole_load};
    Node* node = &root_;
    while (node->end - node->first > 1) node = &*std::ranges::find_if(parts_of(*node), far_enough);
    return {node->first, node->before, node->after};
  }

  void collect(Node& node, std::int64_t first, std::int64_t end,
               std::vector<PatchRange>& patches) const {
    if (std::max(first, node.first) >= std::min(end, node.end)) return;
    if (first <= node.first && node.end <= end) {
      patches.insert(patches.end(), node.patches.begin(), node.patches.end());
      return;
    }
    for (Node& part : parts_of(node)) collect(part, first, end, patches);
  }

  Cost cost_of_;
  mutable Node root_;
};

/// The bounds of one part for each speed, so that the slowest is done as soon as can be.
std::vector<std::int64_t> cut(const Chain& chain, const std::vector<double>& speeds) {
  if (speeds.size() == 1) return {0, chain.size()};
  std::vector<std::int64_t> ends{0};
  const double time = least_bottleneck(chain, speeds);
  for (const double speed : speeds) {
    const std::int64_t load =
        chain.load_before(ends.back()) + load_within(time, speed, chain.total());
    ends.push_back(chain.link_beyond(load, ends.back()).position);
  }
  return ends;
}

/// Where the parts of a box fill their bounds, that is one block.
std::vector<Box> merged_cells(std::vector<PatchRange> ranges) {
  std::ranges::stable_sort(ranges, {}, &PatchRange::number);
  std::vector<Box> merged;
  for (auto next = ranges.begin(); next != ranges.end();) {
    std::vector<Block> parts;
    Box around;
    std::int64_t cells = 0;
    for (const int box = next->number; next != ranges.end() && next->number == box; ++next) {
      parts.push_back({box, next->positions, next->cells(), 0});
      around = bounds(around, next->cells());
      cells += next->cells().volume();
    }
    if (cells == around.volume()) {
      merged.push_back(around);
      continue;
    }
    for (const Block& block : merge_blocks(std::move(parts))) merged.push_back(block.cells);
  }
  return merged;
}

}  // namespace

std::vector<Block> assign_refined_level(int level, const Box& domain,
                                        const std::vector<GridBox>& boxes,
                                        const std::vector<std::vector<Share>>& homes_by_rank,
                                        const PatchCost& cost_of) {
  if (boxes.empty()) return {};
  std::vector<std::pair<int, Home>> homes;
  std::vector<double> speeds;
  for (int rank = 0; rank < std::ssize(homes_by_rank); ++rank) {
    for (const Share& share : homes_by_rank[rank]) {
      if (share.weight <= 0) continue;
      homes.emplace_back(rank, share.home);
      speeds.push_back(share.weight);
    }
  }
  const CoverOrder order(domain, boxes, std::bind_front(cost_of, level));
  const std::vector<std::int64_t> ends = cut(order, speeds);
  std::vector<Block> blocks;
  for (std::size_t n = 0; n < homes.size(); ++n) {
    for (const Box& cells : merged_cells(order.between(ends[n], ends[n + 1])))
      blocks.push_back({0, {}, cells, homes[n].first, homes[n].second, {}, level});
  }
  return blocks;
}

}  // namespace selvage
