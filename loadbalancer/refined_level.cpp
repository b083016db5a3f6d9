#include "loadbalancer/refined_level.hpp"

#include <algorithm>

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

/// One part for each speed, so that the slowest is done as soon as can be.
std::vector<std::span<const Box>> cut(std::span<const Box> patches,
                                      const std::vector<double>& speeds) {
  std::vector<std::span<const Box>> parts(speeds.size());
  if (patches.empty()) return parts;
  std::vector<std::int64_t> cells;
  for (const Box& patch : patches) cells.push_back(patch.volume());
  const ListedChain chain(std::move(cells));
  const double time = least_bottleneck(chain, speeds);
  std::int64_t first = 0;
  for (std::size_t n = 0; n < speeds.size(); ++n) {
    const std::int64_t load =
        chain.load_before(first) + load_within(time, speeds[n], chain.total());
    const std::int64_t end = chain.link_beyond(load, first).position;
    parts[n] = patches.subspan(first, end - first);
    first = end;
  }
  return parts;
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
                                        const std::vector<std::vector<Share>>& homes_by_rank) {
  std::vector<Box> patches;
  for (const GridBox& box : boxes) {
    for_each_index(box.patches(),
                   [&](Int3 at) { patches.push_back(box.cells_of({at, at + Int3::filled(1)})); });
  }
  line_up(Stretch(domain, 0), patches);

  std::vector<Block> blocks;
  const auto by_rank = cut(patches, std::vector(homes_by_rank.size(), 1.0));
  for (int rank = 0; rank < std::ssize(by_rank); ++rank) {
    std::vector<Share> homes = homes_by_rank[rank];
    std::erase_if(homes, [](const Share& share) { return share.weight <= 0; });
    std::vector<double> speeds(homes.size());
    std::transform(homes.begin(), homes.end(), speeds.begin(), std::mem_fn(&Share::weight));
    const auto by_home = cut(by_rank[rank], speeds);
    for (std::size_t n = 0; n < homes.size(); ++n) {
      for (const Box& cells : merge_boxes({by_home[n].begin(), by_home[n].end()})) {
        blocks.push_back({0, {}, cells, rank, homes[n].home, {}, level});
      }
    }
  }
  return blocks;
}

}  // namespace selvage
