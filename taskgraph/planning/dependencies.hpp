#pragma once

#include "taskgraph/planning/compilation.hpp"

namespace selvage {

/// Gives each node the predecessors that make any schedule equal to running the nodes in order.
///
/// An edge joins two nodes that touch the same memory, if either writes it. That covers halos,
/// `modifies` after readers, shared temporaries, the swap of old and new, and message buffers. It
/// looks one step back: the scheduler never has more than two in flight.
void link_nodes(Plan& plan, const Compilation& context);

}  // namespace selvage
