#include "layout.hpp"

#include <algorithm>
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
      leaves_(blocks_.size()),
      branches_(4 * blocks_.size()) {
  std::iota(leaves_.begin(), leaves_.end(), 0);
  build(1, 0, static_cast<int>(leaves_.size()));
}

void Layout::build(std::size_t branch, int first, int last) {
  Box& around = branches_[branch];
  for (int leaf = first; leaf < last; ++leaf) around = bounds(around, blocks_[leaves_[leaf]].cells);
  if (last - first == 1) return;
  const Int3 extent = around.extent();
  const auto axis =
      static_cast<int>(std::max_element(extent.values, extent.values + 3) - extent.values);
  const int middle = std::midpoint(first, last);
  std::nth_element(
      leaves_.begin() + first, leaves_.begin() + middle, leaves_.begin() + last,
      [&](int a, int b) { return blocks_[a].cells.lo[axis] < blocks_[b].cells.lo[axis]; });
  build(2 * branch, first, middle);
  build(2 * branch + 1, middle, last);
}

void Layout::search(std::size_t branch, int first, int last, const Box& window,
                    std::vector<int>& found) const {
  if (!branches_[branch].overlaps(window)) return;
  if (last - first == 1) {
    found.push_back(leaves_[first]);
    return;
  }
  const int middle = std::midpoint(first, last);
  search(2 * branch, first, middle, window, found);
  search(2 * branch + 1, middle, last, window, found);
}

std::vector<int> Layout::owned_by(int rank) const {
  std::vector<int> owned;
  for (int block = 0; block < std::ssize(blocks_); ++block) {
    if (blocks_[block].owner == rank) owned.push_back(block);
  }
  return owned;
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
