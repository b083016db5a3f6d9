// A step invokes each of its tasks and exchanges once for each substep of their level. What those
// invocations have in common is a *leaf*. It is compiled once, and lasts until its levels change.
#pragma once

#include "core/util/memo.hpp"
#include "taskgraph/model/plan.hpp"

namespace selvage {

/// The nodes of a task, with their pieces and places.
struct TaskLeaf {
  int question;  ///< Of the route cache.
  std::vector<Node> nodes;
};

/// Where work is batched into one node. Nodes run in the order of these.
using BatchKey = std::array<int, 4>;

/// One rank's transfers for the ghosts or the window of one field, by the node that runs them.
struct ExchangeLeaf {
  /// Those of one message.
  struct MessagePart {
    std::int64_t bytes = 0;
    std::map<int, SharedList<Transfer>> packed = {};  ///< These two are by memory.
    std::map<int, SharedList<Transfer>> unpacked = {};
  };
  struct Fill {
    Node node;
    SharedList<Transfer> transfers;
  };

  int question;
  std::map<int, SharedList<Transfer>> carried = {};  ///< By the place among the need's carriers.
  std::map<BatchKey, Fill> fills = {};
  std::map<int, MessagePart> outgoing = {};  ///< These two are by peer.
  std::map<int, MessagePart> incoming = {};
  std::map<std::pair<int, int>, MessagePart> crossing = {};  ///< From one memory to another.
};

struct Leaves {
  Memo<TaskLeaf> tasks;
  Memo<ExchangeLeaf> exchanges;
};

}  // namespace selvage
