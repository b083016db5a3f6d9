#include "loadbalancer/refined_level.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "loadbalancer/bottleneck.hpp"
#include "loadbalancer/curve.hpp"
#include "loadbalancer/merging.hpp"

namespace selvage {
namespace {

/// By their first cells, which all lie in the stretch.
void line_up(const Stretch& stretch, std::span<Box> patches) {
  if (patches.size() <= 1) return;
  for (const Stretch& part : stretch.parts()) {
    const auto end = std::partition(patches.begin(), patches.end(), [&](const Box& patch) {
      return part.box().contains(patch.lo);
    });
    line_up(part, {patches.begin(), end});
    patches = {end, patches.end()};
  }
}

/// In whole units, so that sums are exact. If nothing costs anything, patches cost their cells.
std::vector<std::int64_t> loads_of(std::span<const Box> patches, int level,
                                   const PatchCost& cost_of) {
  std::vector<double> costs;
  for (const Box& patch : patches) costs.push_back(cost_of(level, patch));
  const double total = std::accumulate(costs.begin(), costs.end(), 0.0);
  std::vector<std::int64_t> loads;
  loads.reserve(patches.size());
  for (std::size_t n = 0; n < patches.size(); ++n)
    loads.push_back(total > 0 ? std::llround(costs[n] / total * 0x1p49) : patches[n].volume());
  return loads;
}

/// The bounds of one part for each speed, so that the slowest is done as soon as can be.
std::vector<std::int64_t> cut(std::span<const std::int64_t> loads,
                              const std::vector<double>& speeds) {
  std::vector<std::int64_t> ends(speeds.size() + 1);
  if (loads.empty()) return ends;
  const ListedChain chain({loads.begin(), loads.end()});
  const double time = least_bottleneck(chain, speeds);
  for (std::size_t n = 0; n < speeds.size(); ++n) {
    const std::int64_t load =
        chain.load_before(ends[n]) + load_within(time, speeds[n], chain.total());
    ends[n + 1] = chain.link_beyond(load, ends[n]).position;
  }
  return ends;
}

std::vector<double> weights_of(const std::vector<Share>& homes) {
  std::vector<double> weights(homes.size());
  std::ranges::transform(homes, weights.begin(), &Share::weight);
  return weights;
}

}  // namespace

std::vector<Box> merge_boxes(const std::vector<Box>& boxes) {
  std::vector<Block> blocks;
  blocks.reserve(boxes.size());
  for (const Box& box : boxes) blocks.push_back({0, box, box, 0});
  std::vector<Box> merged;
  for (const Block& block : merge_blocks(std::move(blocks))) merged.push_back(block.cells);
  return merged;
}

std::vector<Block> assign_refined_level(int level, const Box& domain,
                                        const std::vector<GridBox>& boxes,
                                        const std::vector<std::vector<Share>>& homes_by_rank,
                                        const PatchCost& cost_of) {
  std::vector<Box> patches;
  for (const GridBox& box : boxes) {
    for_each_index(box.patches(),
                   [&](Int3 at) { patches.push_back(box.cells_of({at, at + Int3::filled(1)})); });
  }
  line_up(Stretch(domain, 0), patches);
  const std::vector<std::int64_t> loads = loads_of(patches, level, cost_of);

  std::vector<double> speeds;
  for (const std::vector<Share>& homes : homes_by_rank) {
    const std::vector<double> weights = weights_of(homes);
    speeds.push_back(std::accumulate(weights.begin(), weights.end(), 0.0));
  }
  const std::vector<std::int64_t> by_rank = cut(loads, speeds);
  std::vector<Block> blocks;
  for (int rank = 0; rank < std::ssize(speeds); ++rank) {
    std::vector<Share> homes = homes_by_rank[rank];
    std::erase_if(homes, [](const Share& share) { return share.weight <= 0; });
    const std::vector<std::int64_t> by_home =
        cut({loads.begin() + by_rank[rank], loads.begin() + by_rank[rank + 1]}, weights_of(homes));
    const auto first = patches.begin() + by_rank[rank];
    for (std::size_t n = 0; n < homes.size(); ++n) {
      for (const Box& cells : merge_boxes({first + by_home[n], first + by_home[n + 1]})) {
        blocks.push_back({0, {}, cells, rank, homes[n].home, {}, level});
      }
    }
  }
  return blocks;
}

}  // namespace selvage
