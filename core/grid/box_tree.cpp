#include "core/grid/box_tree.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace selvage {

BoxTree::BoxTree(const std::vector<Box>& boxes, int first_number)
    : first_number_(first_number), branches_(2 * std::bit_ceil(boxes.size())) {
  leaves_.reserve(boxes.size());
  for (int box = 0; box < std::ssize(boxes); ++box) leaves_.push_back({boxes[box].lo, box});
  if (!leaves_.empty()) build(boxes, 1, 0, static_cast<int>(leaves_.size()));
}

void BoxTree::build(const std::vector<Box>& boxes, std::size_t branch, int first, int last) {
  if (last - first == 1) {
    branches_[branch] = boxes[leaves_[first].box];
    return;
  }
  const int axis = widest_axis(std::span(leaves_).subspan(first, last - first));
  const int middle = std::midpoint(first, last);
  std::nth_element(
      leaves_.begin() + first, leaves_.begin() + middle, leaves_.begin() + last,
      [axis](const Leaf& a, const Leaf& b) { return a.corner[axis] < b.corner[axis]; });
  build(boxes, 2 * branch, first, middle);
  build(boxes, 2 * branch + 1, middle, last);
  branches_[branch] = bounds(branches_[2 * branch], branches_[2 * branch + 1]);
}

int BoxTree::widest_axis(std::span<const Leaf> leaves) {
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

template <class Take>
bool BoxTree::find(std::size_t branch, int first, int last, const Box& window,
                   const Take& take) const {
  // No branch but the root of an empty tree is empty, so this test can be a short one.
  const Box& around = branches_[branch];
  for (int axis = 0; axis < 3; ++axis) {
    if (around.lo[axis] >= window.hi[axis] || window.lo[axis] >= around.hi[axis]) return false;
  }
  if (last - first == 1) return take(first_number_ + leaves_[first].box);
  const int middle = first + (last - first) / 2;
  return find(2 * branch, first, middle, window, take) ||
         find(2 * branch + 1, middle, last, window, take);
}

void BoxTree::search(const Box& window, std::vector<int>& found) const {
  if (leaves_.empty() || window.empty()) return;
  find(1, 0, static_cast<int>(leaves_.size()), window, [&](int box) {
    found.push_back(box);
    return false;
  });
}

bool BoxTree::overlaps(const Box& window) const {
  return !leaves_.empty() && !window.empty() &&
         find(1, 0, static_cast<int>(leaves_.size()), window, [](int /*box*/) { return true; });
}

}  // namespace selvage
