// Which parts of which arrays a node reads and writes. `side` is the parity of the step.
#pragma once

#include "taskgraph/planning/compilation.hpp"

namespace selvage {

struct Touch {
  int slot;
  int block;
  Box box;
  bool writes;
};

std::vector<Touch> touches_of(const Node& node, int side, const Compilation& context);

/// A staged task takes one box of each array: the smallest around all that it touches there.
Box subarray_box(const Node& node, int slot, int side, const Compilation& context);

}  // namespace selvage
