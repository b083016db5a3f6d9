#include "loadbalancer/assignment.hpp"

#include "loadbalancer/curve_order.hpp"
#include "loadbalancer/merging.hpp"

namespace selvage {
namespace {

template <class OwnerOf>
std::vector<Block> assign_singly(const Level& level, int ranks, OwnerOf owner_of) {
  if (ranks == 1) return assign_in_runs(level, 1);
  std::vector<Block> blocks;
  blocks.reserve(level.patch_count());
  for (int index = 0; index < std::ssize(level.boxes()); ++index) {
    const GridBox& box = level.boxes()[index];
    for_each_index(box.patches(), [&](Int3 position) {
      const Box patch{position, position + Int3::filled(1)};
      blocks.push_back(
          {index, patch, box.cells_of(patch), owner_of(level.patch_id(index, position))});
    });
  }
  return merge_blocks(std::move(blocks));
}

/// The n-th number of the generator SplitMix64.
std::uint64_t split_mix(std::uint64_t seed, std::uint64_t n) {
  std::uint64_t bits = seed + (n + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

}  // namespace

std::vector<Block> assign_in_runs(const Level& level, int ranks) {
  const std::int64_t each = level.patch_count() / ranks;
  const std::int64_t spare = level.patch_count() % ranks;
  std::vector<std::int64_t> ends;
  ends.reserve(ranks);
  // This is ceil(n P / ranks), without a product that could overflow.
  for (std::int64_t n = 1; n <= ranks; ++n)
    ends.push_back(n * each + (n * spare + ranks - 1) / ranks);
  const Costs by_cells(level);
  return CurveOrder(by_cells, Order::number).blocks(ends);
}

std::vector<Block> assign_round_robin(const Level& level, int ranks) {
  return assign_singly(level, ranks,
                       [&](std::int64_t patch) { return static_cast<int>(patch % ranks); });
}

std::vector<Block> assign_at_random(const Level& level, int ranks, std::uint64_t seed) {
  return assign_singly(level, ranks, [&](std::int64_t patch) {
    return static_cast<int>(split_mix(seed, patch) % ranks);
  });
}

}  // namespace selvage
