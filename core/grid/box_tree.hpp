#pragma once

#include <span>

#include "core/grid/box_set.hpp"

namespace selvage {

/// A spatial index of numbered boxes.
class BoxTree {
 public:
  /// The boxes get the numbers from `first_number` on.
  BoxTree(const std::vector<Box>& boxes, int first_number);

  /// Appends the numbers of those that overlap `window`.
  void search(const Box& window, std::vector<int>& found) const;
  /// Whether any does.
  bool overlaps(const Box& window) const;

 private:
  struct Leaf {
    Int3 corner;  // a copy of the box's, which keeps the building of the tree in cache
    int box;
  };

  void build(const std::vector<Box>& boxes, std::size_t branch, int first, int last);
  static int widest_axis(std::span<const Leaf> leaves);
  /// Offers `take` each of those, until it returns true.
  template <class Take>
  bool find(std::size_t branch, int first, int last, const Box& window, const Take& take) const;

  int first_number_;
  std::vector<Leaf> leaves_;   // ordered so that each branch of the tree is a range
  std::vector<Box> branches_;  // the bounds of each branch; n has the children 2n and 2n + 1
};

}  // namespace selvage
