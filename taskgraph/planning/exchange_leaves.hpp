#pragma once

#include "taskgraph/planning/compilation.hpp"

namespace selvage {

/// A node whose pieces write the field of a need, and may copy to its ghosts at once.
struct Carrier {
  int task;
  int number;  ///< Among the nodes of the task.
  int device;
  SharedList<Piece> pieces;
};

/// The latest comes first.
std::vector<Carrier> carriers_of(const Exchange& exchange, const GhostNeed& need,
                                 const Compilation& context);

std::shared_ptr<const ExchangeLeaf> leaf_of(const Exchange& exchange, const GhostNeed& need,
                                            std::span<const Carrier> carriers,
                                            const Compilation& context);

}  // namespace selvage
