#include "layout.hpp"

#include <algorithm>
#include <numeric>

#include "coarse_blocks.hpp"

namespace selvage {
namespace {

void sort_unique(std::vector<int>& numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

}  // namespace

Layout::Layout(const Level& level, std::vector<Block> blocks) : blocks_(std::move(blocks)) {
  index(level, 0);
}

Layout::Layout(const Hierarchy& levels, std::vector<Block> blocks)
    : Layout(levels[0], std::move(blocks)) {
  for (int level = 1; level < levels.size(); ++level) {
    const int first = size();
    const std::vector<Block> its = coarse_blocks(levels, level, *this);
    coarse_.insert(coarse_.end(), its.begin(), its.end());
    index(levels[level], first);
  }
}

void Layout::index(const Level& level, int first) {
  std::vector<int> by_owner(size() - first);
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
