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

/// These two append those of one use of a task, and those of the transfers of one field.
void add_touches(const Node& node, const Use& use, int side, const Compilation& context,
                 std::vector<Touch>& touches);
void add_touches(const FieldTransfers& transfers, int side, const Compilation& context,
                 std::vector<Touch>& touches);
std::vector<Touch> touches_of(const Node& node, int side, const Compilation& context);

/// A staged task takes one box of each array: the smallest around all that it touches there.
Box subarray_box(const Node& node, int slot, int side, const Compilation& context);

}  // namespace selvage
