#include <algorithm>

#include "taskgraph/planning/batches.hpp"

namespace selvage {
namespace {

using Staging = Node::Staging;

/// Patches are grouped beyond this many nodes for one general task on one block.
constexpr int most_patch_groups = 512;

std::vector<Box> patch_groups(const Box& patches, int most) {
  std::vector<Box> groups{patches};
  while (2 * std::ssize(groups) <= most && std::ssize(groups) < patches.volume()) {
    std::vector<Box> halves;
    for (const Box& group : groups) {
      const Int3 extent = group.extent();
      int axis = extent[2] >= extent[1] ? 2 : 1;
      if (extent[axis] == 1) axis = 0;  // rows are cut last
      const int middle = group.lo[axis] + extent[axis] / 2;
      if (middle > group.lo[axis]) halves.push_back(group.sliced(axis, group.lo[axis], middle));
      halves.push_back(group.sliced(axis, middle, group.hi[axis]));
    }
    groups = std::move(halves);
  }
  return groups;
}

class TaskNodes {
 public:
  TaskNodes(int index, const Compilation& context)
      : context_(context),
        index_(index),
        task_(context.phase.tasks[index]),
        near_messages_(std::any_of(task_.uses.begin(), task_.uses.end(),
                                   [&](const Use& use) { return feeds_or_awaits(use); })),
        batches_(context, {Node::Kind::task, index}) {}

  void add_to(Plan& plan) && {
    for (const int block : context_.layout.owned_by(context_.rank, task_.level)) {
      if (task_.line_axis) {
        add_piece(block, 0, line_of(*task_.line_axis, block), false);
      } else if (task_.general) {
        for (const PatchRange& own : context_.layout.patches_in(block))
          add_patch_groups(block, own);
      } else if (task_.kernel) {
        add_pieces(block);
      }
    }
    batches_.finish(plan);
    std::move(loners_.begin(), loners_.end(), std::back_inserter(plan.nodes));
  }

 private:
  bool feeds_or_awaits(const Use& use) const {
    return use.crosses || (use.writes() && context_.program.variables[use.variable].exchanged);
  }

  /// A node without pieces, placed as the task and the block's home demand.
  Node placed_node(int block, bool is_relocatable) const {
    const Home home = context_.layout[block].home;
    Node node{Node::Kind::task, index_};
    node.device = task_.on_host ? home.memory() : home.device;
    if (node.device == host) return node;
    if (task_.on_host) {
      node.staging = Staging::to_host;
    } else if (home.streamed ||
               (context_.cut == Cut::relocatable && is_relocatable && !task_.has_particles)) {
      node.staging = Staging::to_device;
    }
    return node;
  }

  PieceLattice lattice_of(int block, const Node& placed) const {
    const LocalBlocks& local = context_.local;
    if (placed.staging == Staging::to_host)
      return local.lattice_for_host(context_.layout[block].cells);
    const bool is_skewed = local.reuse().is_on && context_.layout[block].home.device == host;
    return local.lattices().at(block).skewed(
        is_skewed ? context_.reaches.skew_of(index_, context_.step) : Int3{});
  }

  void add_pieces(int block) {
    const Node placed = placed_node(block, true);
    const PieceLattice lattice = lattice_of(block, placed);
    const bool has_boundary_layer = lattice.size() > 1 || lattice.in_boundary_layer(0);
    const bool stays_whole = placed.device != host && placed.staging == Staging::none &&
                             !(near_messages_ && has_boundary_layer);
    const Int3 ratio = task_.interface.has_coarse_indices()
                           ? context_.program.levels->ratio_of(task_.level)
                           : Int3::filled(1);
    const BoxSet points = task_.is_at_interface()
                              ? context_.route_cache.points_at(task_, block)
                              : points_of(block, context_.cells_of(block, index_));
    if (stays_whole && !points.empty()) {
      std::vector<Piece>& pieces = batches_.node_for(placed.device, block, 0, false).pieces;
      for (const Box& box : points) pieces.push_back({block, box});
      return;
    }
    for (const Box& box : points) {
      lattice.split(LevelMap{.finer_by = ratio}(box), [&](int piece, const Box& part) {
        // A coarse cell goes with the piece that has the first of its fine ones.
        const Box own = coarse_within(part, ratio);
        if (!own.empty()) add_piece(block, piece, own, lattice.in_boundary_layer(piece));
      });
    }
  }

  void add_piece(int block, int piece, const Box& box, bool in_boundary_layer) {
    Node node = placed_node(block, !in_boundary_layer && !task_.line_axis);
    if (node.staging == Staging::none) {
      batches_.node_for(node.device, block, piece, in_boundary_layer && near_messages_)
          .pieces.push_back({block, box});
      return;
    }
    node.pieces.push_back({block, box});
    loners_.push_back(std::move(node));
  }

  void add_patch_groups(int index, const PatchRange& own) {
    const Block& block = context_.layout[index];
    const PieceLattice& lattice = context_.local.lattices().at(index);
    // A streamed group must fit its device as a piece does.
    const int most = std::max(most_patch_groups, block.home.streamed ? 4 * lattice.size() : 0);
    for (const Box& patches : patch_groups(own.positions, most)) {
      const Box cells = own.box.cells_of(patches) & block.cells;
      Node node = placed_node(index, true);
      node.patches = patches;
      node.grid_box = own.number;
      for (const Box& box : points_of(index, cells)) node.pieces.push_back({index, box});
      lattice.split(cells, [&](int piece, const Box& /*part*/) {
        node.urgent = node.urgent || (near_messages_ && lattice.in_boundary_layer(piece));
        node.worker = context_.local.worker_of(index, piece);
      });
      if (!node.pieces.empty()) loners_.push_back(std::move(node));
    }
  }

  BoxSet points_of(int block, const Box& cells) const {
    return context_.layout.points_of(*task_.points, block, task_.region, cells).coalesce();
  }

  Box line_of(int axis, int block) const {
    const Program& program = context_.program;
    const auto written =
        std::find_if(task_.uses.begin(), task_.uses.end(), std::mem_fn(&Use::writes));
    const Box& cells = context_.layout[block].cells;
    const Box line = program.slots[program.variables[written->variable].slot].stored_around(cells);
    return Box{cells.lo, cells.lo + Int3::filled(1)}.sliced(axis, line.lo[0], line.hi[0]);
  }

  const Compilation& context_;
  int index_;
  const Task& task_;
  bool near_messages_;
  Batches batches_;
  std::vector<Node> loners_;
};

bool read_by_a_device(const Program& program, int variable) {
  const auto reads_it = [&](const Task& task) {
    return task.kernel && !task.on_host && task.has_use(variable, Mode::reads);
  };
  const auto phases = program.phases();
  return std::any_of(phases.begin(), phases.end(), [&](const Phase* phase) {
    return std::any_of(phase->tasks.begin(), phase->tasks.end(), reads_it);
  });
}

void add_reduction(Plan& plan, int variable, const Compilation& context) {
  const auto add_for_each_device = [&](Node::Kind kind) {
    // On the stream of the interiors, these can be replayed with the kernels around them.
    for (int device = 0; device < context.target.devices; ++device) {
      plan.nodes.push_back({.kind = kind, .reduction = variable, .device = device});
    }
  };
  add_for_each_device(Node::Kind::collect);
  plan.nodes.push_back({.kind = Node::Kind::reduce, .reduction = variable, .urgent = true});
  if (read_by_a_device(context.program, variable)) add_for_each_device(Node::Kind::publish);
}

}  // namespace

void add_task_nodes(Plan& plan, int task, const Compilation& context) {
  const std::vector<Task>& tasks = context.phase.tasks;
  std::size_t marked = plan.nodes.size();
  const auto mark = [&](Saves serves) {
    for (; marked < plan.nodes.size(); ++marked) plan.nodes[marked].serves = serves;
  };
  if (tasks[task].flow) {
    plan.nodes.push_back({Node::Kind::task, task});
  } else {
    TaskNodes(task, context).add_to(plan);
  }
  mark(tasks[task].serves);
  for (const Use& use : tasks[task].uses) {
    const auto contributes = [&](const Task& t) { return t.has_use(use.variable, Mode::computes); };
    if (context.program.variables[use.variable].kind == VariableKind::reduction && use.writes() &&
        std::none_of(tasks.begin() + task + 1, tasks.end(), contributes)) {
      add_reduction(plan, use.variable, context);
      // Whenever any contributes, or its part would count in a later step.
      mark(context.phase.served_by(contributes));
    }
  }
}

}  // namespace selvage
