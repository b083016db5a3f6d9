#include "core/grid/layout.hpp"

#include <algorithm>
#include <numeric>

#include "core/grid/coarse_blocks.hpp"

namespace selvage {
namespace {

void sort_unique(std::vector<int>& numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

}  // namespace

Layout::Layout(const Level& level, std::vector<Block> blocks) : blocks_(std::move(blocks)) {
  index(level, 0, size());
}

Layout::Layout(const Hierarchy& levels, std::vector<Block> blocks, Cover cover)
    : blocks_(std::move(blocks)), cover_(std::move(cover)) {
  const auto refined = std::partition_point(blocks_.begin(), blocks_.end(),
                                            [](const Block& block) { return block.level == 0; });
  others_.assign(refined, blocks_.end());
  blocks_.erase(refined, blocks_.end());
  cover_.resize(levels.rules().levels());

  for (int level = 0, end = 0; level < levels.size(); ++level) {
    if (levels.is_coarsened(level)) {
      const std::vector<Block> its = coarse_blocks(levels, level, *this);
      others_.insert(others_.end(), its.begin(), its.end());
    }
    const int first = end;
    while (end < size() && (*this)[end].level == level) ++end;
    index(levels[level], first, end);
  }
}

std::vector<Block> Layout::given_blocks() const {
  std::vector<Block> blocks = blocks_;
  if (cover_.size() > 1) blocks.insert(blocks.end(), others_.begin(), others_.end());
  return blocks;
}

std::vector<int> Layout::on_level(int level) const {
  std::vector<int> blocks = tiers_[level].by_owner;
  std::sort(blocks.begin(), blocks.end());
  return blocks;
}

void Layout::index(const Level& level, int first, int end) {
  std::vector<int> by_owner(end - first);
  std::iota(by_owner.begin(), by_owner.end(), first);
  std::vector<Box> boxes;
  boxes.reserve(by_owner.size());
  for (const int block : by_owner) boxes.push_back((*this)[block].cells);
  const auto owner_first = [&](int a, int b) { return (*this)[a].owner < (*this)[b].owner; };
  if (!std::is_sorted(by_owner.begin(), by_owner.end(), owner_first)) {
    std::stable_sort(by_owner.begin(), by_owner.end(), owner_first);
  }
  tiers_.push_back({&level, std::move(by_owner), {boxes, first}});
}

std::vector<int> Layout::owned_by(int rank, int level) const {
  const std::vector<int>& all = tiers_[level].by_owner;
  const auto first = std::partition_point(all.begin(), all.end(),
                                          [&](int block) { return (*this)[block].owner < rank; });
  const auto last = std::partition_point(first, all.end(),
                                         [&](int block) { return (*this)[block].owner == rank; });
  return {first, last};
}

std::vector<int> Layout::on_all_levels_of(int rank) const {
  std::vector<int> blocks;
  for (int level = 0; level < levels(); ++level) {
    const std::vector<int> its = owned_by(rank, level);
    blocks.insert(blocks.end(), its.begin(), its.end());
  }
  return blocks;
}

std::vector<int> Layout::within(const Box& window, int level) const {
  std::vector<int> found;
  tiers_[level].tree.search(window, found);
  sort_unique(found);
  return found;
}

std::vector<int> Layout::near(const Box& window, int level) const {
  const Tier& tier = tiers_[level];
  std::vector<int> found;
  for (const Int3 shift : tier.level->periodic_shifts(tier.level->grid().cells, window)) {
    tier.tree.search(window.shifted(-shift), found);
  }
  sort_unique(found);
  return found;
}

}  // namespace selvage
