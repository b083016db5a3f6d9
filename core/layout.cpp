#include "layout.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace selvage {
namespace {

void sort_unique(std::vector<int>& numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

}  // namespace

Layout::Layout(const Level& level, std::vector<Block> blocks)
    : level_(&level),
      blocks_(std::move(blocks)),
      by_owner_(blocks_.size()),
      branches_(2 * std::bit_ceil(blocks_.size())) {
  std::iota(by_owner_.begin(), by_owner_.end(), 0);
  const auto owner_first = [&](int a, int b) { return blocks_[a].owner < blocks_[b].owner; };
  if (!std::is_sorted(by_owner_.begin(), by_owner_.end(), owner_first)) {
    std::stable_sort(by_owner_.begin(), by_owner_.end(), owner_first);
  }
  leaves_.reserve(blocks_.size());
  for (int block = 0; block < std::ssize(blocks_); ++block) {
    leaves_.push_back({blocks_[block].cells.lo, block});
  }
  if (!leaves_.empty()) build(1, 0, static_cast<int>(leaves_.size()));
}

void Layout::build(std::size_t branch, int first, int last) {
  if (last - first == 1) {
    branches_[branch] = blocks_[leaves_[first].block].cells;
    return;
  }
  const int axis = widest_axis(std::span(leaves_).subspan(first, last - first));
  const int middle = std::midpoint(first, last);
  std::nth_element(
      leaves_.begin() + first, leaves_.begin() + middle, leaves_.begin() + last,
      [axis](const Leaf& a, const Leaf& b) { return a.corner[axis] < b.corner[axis]; });
  build(2 * branch, first, middle);
  build(2 * branch + 1, middle, last);
  branches_[branch] = bounds(branches_[2 * branch], branches_[2 * branch + 1]);
}

int Layout::widest_axis(std::span<const Leaf> leaves) {
  Int3 least = leaves.front().corner;
  Int3 most = least;
  for (const Leaf& leaf : leaves) {
    for (int axis = 0; axis < 3; ++axis) {
      least[axis] = std::min(least[axis], leaf.corner[axis]);
      most[axis] = std::max(most[axis], leaf.corner[axis]);
    }
  }
  const Int3 spread = most - least;
  return static_cast<int>(std::max_element(spread.values, spread.values + 3) - spread.values);
}

void Layout::search(std::size_t branch, int first, int last, const Box& window,
                    std::vector<int>& found) const {
  if (!branches_[branch].overlaps(window)) return;
  if (last - first == 1) {
    found.push_back(leaves_[first].block);
    return;
  }
  const int middle = std::midpoint(first, last);
  search(2 * branch, first, middle, window, found);
  search(2 * branch + 1, middle, last, window, found);
}

std::vector<int> Layout::owned_by(int rank) const {
  const auto first = std::partition_point(by_owner_.begin(), by_owner_.end(),
                                          [&](int block) { return blocks_[block].owner < rank; });
  const auto last = std::partition_point(first, by_owner_.end(),
                                         [&](int block) { return blocks_[block].owner == rank; });
  return {first, last};
}

std::vector<int> Layout::within(const Box& window) const {
  std::vector<int> found;
  search(1, 0, static_cast<int>(leaves_.size()), window, found);
  sort_unique(found);
  return found;
}

std::vector<int> Layout::near(const Box& window) const {
  std::vector<int> found;
  for (const Int3 shift : level_->periodic_shifts(level_->grid().cells, window)) {
    search(1, 0, static_cast<int>(leaves_.size()), window.shifted(-shift), found);
  }
  sort_unique(found);
  return found;
}

}  // namespace selvage
