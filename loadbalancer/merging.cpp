#include "loadbalancer/merging.hpp"

#include <algorithm>
#include <tuple>

namespace selvage {
namespace {

/// Up to this many blocks, trying every pair is quick, and it keeps the order of the curve.
constexpr std::size_t most_blocks_to_pair = 48;

std::optional<Block> joined_blocks(const Block& a, const Block& b) {
  int differing_axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const bool alike =
        a.patches.lo[axis] == b.patches.lo[axis] && a.patches.hi[axis] == b.patches.hi[axis];
    differing_axes += alike ? 0 : 1;
  }
  if (differing_axes != 1) return std::nullopt;
  const std::optional<Box> patches = joined(a.patches, b.patches);
  if (!patches) return std::nullopt;
  return Block{a.grid_box, *patches, bounds(a.cells, b.cells), a.owner, a.home};
}

/// Sorting by cross-section makes neighbours of the blocks that can join along `axis`.
void join_along(int axis, std::vector<Block>& blocks) {
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  const auto key = [&](const Box& box) {
    return std::tie(box.lo[u], box.lo[v], box.hi[u], box.hi[v], box.lo[axis]);
  };
  std::sort(blocks.begin(), blocks.end(),
            [&](const Block& a, const Block& b) { return key(a.patches) < key(b.patches); });
  std::size_t kept = 0;
  for (std::size_t next = 1; next < blocks.size(); ++next) {
    if (const std::optional<Block> both = joined_blocks(blocks[kept], blocks[next])) {
      blocks[kept] = *both;
    } else {
      blocks[++kept] = blocks[next];
    }
  }
  blocks.resize(kept + 1);
}

void join_group(std::vector<Block>& group) {
  if (group.size() <= most_blocks_to_pair) {
    join_all(group, joined_blocks);
    return;
  }
  for (std::size_t before = 0; before != group.size();) {
    before = group.size();
    for (int axis = 0; axis < 3; ++axis) join_along(axis, group);
  }
}

bool in_earlier_group(const Block& a, const Block& b) {
  return std::tie(a.owner, a.home, a.grid_box) < std::tie(b.owner, b.home, b.grid_box);
}

}  // namespace

std::vector<Block> merge_blocks(std::vector<Block> blocks) {
  if (!std::is_sorted(blocks.begin(), blocks.end(), in_earlier_group)) {
    std::stable_sort(blocks.begin(), blocks.end(), in_earlier_group);
  }
  std::vector<Block> group;
  auto kept = blocks.begin();
  for (auto first = blocks.begin(); first != blocks.end();) {
    const auto last = std::find_if(
        first, blocks.end(), [&](const Block& next) { return in_earlier_group(*first, next); });
    group.assign(first, last);
    join_group(group);
    kept = std::copy(group.begin(), group.end(), kept);
    first = last;
  }
  blocks.erase(kept, blocks.end());
  blocks.shrink_to_fit();
  return blocks;
}

}  // namespace selvage
