// The passes that turn one phase into one rank's plan.
#pragma once

#include "taskgraph/locality/overlap.hpp"
#include "taskgraph/locality/piece_lattice.hpp"
#include "taskgraph/planning/leaves.hpp"
#include "taskgraph/routes/route_cache.hpp"

namespace selvage {

struct Compilation {
  const Program& program;
  const Phase& phase;
  const Layout& layout;
  int rank;
  const Target& target;
  const LocalBlocks& local;
  RouteCache& route_cache;
  Leaves& leaves;
  Cut cut = Cut::plain;
  int step = 0;  ///< Within a plan of several.
  Reaches reaches = Reaches(phase);

  /// The cells that a task of this step covers in a block.
  Box cells_of(int block, int task) const {
    if (cut != Cut::overlapped) return layout[block].cells;
    return cells_with_margin(program, reaches, layout[block], task, target.overlapped_steps - step);
  }
};

/// These two compile a leaf ahead of time, unless another thread is at it.
void prepare_leaf(int task, const Compilation& context);
void prepare_leaf(const Exchange& exchange, const GhostNeed& need, const Compilation& context);
std::shared_ptr<const TaskLeaf> leaf_of(int task, const Compilation& context);

/// Adds a task's nodes, and those of the reductions that it completes.
void add_task_nodes(Plan& plan, int task, const Compilation& context);
/// Adds the copies and messages of an exchange, some of them to the nodes that write their sources.
/// `first_nodes` has that of each task so far.
void add_exchange_nodes(Plan& plan, const Exchange& exchange, std::span<const int> first_nodes,
                        const Compilation& context);
/// Adds the nodes that pack, gather and unpack one of the phase's gathers.
void add_gather_nodes(Plan& plan, int gather, const Compilation& context);
/// Adds the nodes that end a step with particles.
void add_relocation_nodes(Plan& plan, const Compilation& context);
/// Lists what each staged task takes along, and which nodes make its copies stale.
void list_subarrays(Plan& plan, const Compilation& context);

}  // namespace selvage
