#include <algorithm>
#include <numeric>

#include "taskgraph/planning/batches.hpp"

namespace selvage {
namespace {

using Staging = Node::Staging;

/// Patches are grouped beyond this many nodes for one general task on one block.
constexpr int most_patch_groups = 512;
/// On a device, the patches of a node share their launches.
constexpr int most_batches = 16;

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

/// Whether a task reads ghosts, or writes what others read as ghosts.
bool is_near_messages(const Task& task, const Program& program) {
  return std::ranges::any_of(task.uses, [&](const Use& use) {
    return use.crosses || (use.writes() && program.variables[use.variable].exchanged);
  });
}

Int3 skew_of(int task, const Compilation& context) {
  return context.local.reuse().is_on ? context.reaches.skew_of(task, context.step) : Int3{};
}

/// All that the leaf of a task depends on, besides the layout and the target.
MemoKey key_of(int index, const Compilation& context) {
  const Task& task = context.phase.tasks[index];
  const Int3 skew = skew_of(index, context);
  const bool is_overlapped = context.cut == Cut::overlapped;
  const auto flag = [](bool is_set) { return is_set ? 1 : 0; };
  return {context.route_cache.question_of(task),
          static_cast<int>(context.cut),
          is_overlapped ? index : -1,
          is_overlapped ? context.step : -1,
          task.line_axis ? context.program.slot_of_line(task) : -1,
          flag(task.general != nullptr),
          flag(task.kernel != nullptr),
          flag(task.on_host),
          flag(task.has_particles),
          flag(task.is_upwind_sweep),
          flag(is_near_messages(task, context.program)),
          skew[1],
          skew[2]};
}

class TaskNodes {
 public:
  TaskNodes(int index, const Compilation& context)
      : context_(context),
        index_(index),
        task_(context.phase.tasks[index]),
        question_(context.route_cache.question_of(task_)),
        near_messages_(is_near_messages(task_, context.program)),
        batches_(context, Node::Kind::task) {}

  TaskLeaf leaf() && {
    if (task_.is_upwind_sweep) return sweep_leaf();
    for (const int block : context_.layout.owned_by(context_.rank, task_.level)) {
      if (task_.line_axis) {
        add_piece({block, line_of(*task_.line_axis, block)}, 0, false);
      } else if (task_.general) {
        for (const PatchRange& own : context_.layout.patches_in(block))
          add_patch_groups(block, own);
      } else if (task_.kernel) {
        add_pieces(block);
      }
    }
    TaskLeaf leaf{question_, {}};
    append(std::move(batches_), leaf);
    std::ranges::move(loners_, std::back_inserter(leaf.nodes));
    return leaf;
  }

 private:
  static void append(Batches<Piece> batches, TaskLeaf& leaf) {
    for (auto& [key, batch] : std::move(batches).take())
      leaf.nodes.emplace_back(batch.node).pieces = SharedList(std::move(batch.items));
  }

  /// Pieces that touch read what each other writes. Those of one colour do not, and run at once.
  TaskLeaf sweep_leaf() const {
    TaskLeaf leaf{question_, {}};
    for (const int colour : {0, 1}) {
      Batches<Piece> batches(context_, Node::Kind::task);
      for (const int block : context_.layout.owned_by(context_.rank, task_.level))
        add_sweep_pieces(block, colour, batches, leaf);
      append(std::move(batches), leaf);
    }
    return leaf;
  }

  void add_sweep_pieces(int block, int colour, Batches<Piece>& batches, TaskLeaf& leaf) const {
    const LocalBlocks& local = context_.local;
    const PieceLattice lattice = local.lattice_for_sweep(context_.layout, block);
    Node node = placed_node(block, false);
    const bool is_batched = node.staging == Node::Staging::none &&
                            (node.device != host || context_.target.team || local.group_of(block));
    lattice.split(context_.layout[block].cells, [&](int number, const Box& part) {
      if (lattice.colour_of(number) != colour) return;
      if (is_batched) {
        batches.items_for(node.device, block, 0, false).push_back({block, part});
        return;
      }
      const std::int64_t usual_pieces = local.lattice_of(block).size();
      node.worker =
          local.worker_of(block, static_cast<int>(number * usual_pieces / lattice.size()));
      node.pieces = SharedList<Piece>({{block, part}});
      leaf.nodes.push_back(node);
    });
  }

  /// A node without pieces, placed as the task and the block's home demand.
  Node placed_node(int block, bool is_relocatable) const {
    const Home home = context_.layout[block].home;
    Node node{Node::Kind::task};
    node.device = task_.on_host ? home.memory() : home.device;
    if (node.device == host) return node;
    if (task_.on_host) {
      node.staging = Staging::to_host;
    } else if (home.streamed || (context_.cut == Cut::relocatable && is_relocatable &&
                                 !task_.has_particles && !task_.interface.reads_finer())) {
      node.staging = Staging::to_device;
    }
    return node;
  }

  /// Unless it is that of the block.
  std::optional<PieceLattice> own_lattice_of(int block, const Node& placed) const {
    const LocalBlocks& local = context_.local;
    if (placed.staging == Staging::to_host)
      return local.lattice_for_host(context_.layout[block].cells);
    if (!local.reuse().is_on || context_.layout[block].home.device != host) return std::nullopt;
    return local.lattice_of(block).skewed(skew_of(index_, context_));
  }

  void add_pieces(int block) {
    const Layout& layout = context_.layout;
    const Node placed = placed_node(block, true);
    const std::optional<PieceLattice> own = own_lattice_of(block, placed);
    const PieceLattice& lattice = own ? *own : context_.local.lattice_of(block);
    const bool has_boundary_layer = lattice.size() > 1 || lattice.in_boundary_layer(0);
    const bool stays_whole =
        placed.staging == Staging::none &&
        (placed.device == host ? !has_boundary_layer : !(near_messages_ && has_boundary_layer));
    const CoarseFineInterface& interface = task_.interface;
    const Int3 ratio = interface.has_coarse_indices() || interface.by_coarse_cells
                           ? context_.program.levels->ratio_of(task_.level)
                           : Int3::filled(1);
    const LevelMap refined{.finer_by = ratio};

    const auto add = [&](Piece whole) {
      if (whole.source >= 0 && !layout[block].shares_home_with(layout[whole.source]))
        whole = {block, whole.box};
      if (stays_whole) {
        batches_.items_for(placed.device, block, 0, false).push_back(whole);
        return;
      }
      const Box fine = interface.by_coarse_cells ? whole.box : refined(whole.box);
      lattice.split(fine, [&](int number, const Box& part) {
        // A coarse cell goes with the piece that has the first of its fine ones.
        const Box coarse = coarse_within(part, ratio);
        whole.box = interface.by_coarse_cells ? refined(coarse) : coarse;
        if (!coarse.empty()) add_piece(whole, number, lattice.in_boundary_layer(number));
      });
    };
    if (context_.cut == Cut::overlapped) {
      for (const Box& box : points_of(block, context_.cells_of(block, index_))) add({block, box});
    } else {
      std::ranges::for_each(context_.route_cache.pieces_of(block, question_), add);
    }
  }

  void add_piece(const Piece& piece, int number, bool in_boundary_layer) {
    Node node = placed_node(piece.block, !in_boundary_layer && !task_.line_axis);
    if (node.staging == Staging::none) {
      batches_.items_for(node.device, piece.block, number, in_boundary_layer && near_messages_)
          .push_back(piece);
      return;
    }
    node.pieces = SharedList<Piece>({piece});
    loners_.push_back(std::move(node));
  }

  void add_patch_groups(int index, const PatchRange& own) {
    const Block& block = context_.layout[index];
    const PieceLattice& lattice = context_.local.lattice_of(index);
    // A streamed group must fit its device as a piece does.
    int most = std::max(most_patch_groups, block.home.streamed ? 4 * lattice.size() : 0);
    const Node placed = placed_node(index, true);
    const bool is_batched = placed.device != host && placed.staging == Staging::none;
    if (is_batched) most = most_batches;
    for (const Box& patches : patch_groups(own.positions, most)) {
      const Box cells = own.box.cells_of(patches) & block.cells;
      Node node = placed;
      node.patches = patches;
      node.calls_may_wait =
          is_batched && patches.volume() > 1 && own.positions.volume() <= most_patch_groups;
      node.grid_box = own.number;
      std::vector<Piece> pieces;
      for (const Box& box : points_of(index, cells)) pieces.push_back({index, box});
      node.pieces = SharedList(std::move(pieces));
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
    const Box& cells = context_.layout[block].cells;
    const Box line = program.slots[program.slot_of_line(task_)].stored_around(cells);
    return Box{cells.lo, cells.lo + Int3::filled(1)}.sliced(axis, line.lo[0], line.hi[0]);
  }

  const Compilation& context_;
  int index_;
  const Task& task_;
  int question_;
  bool near_messages_;
  Batches<Piece> batches_;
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

/// Its kernels then need not wait for the host to work out the result.
bool has_all_contributions(int variable, const Compilation& context) {
  const auto contributes_on_host = [&](const Task& task) {
    return (task.on_host || task.flow) && task.writes(variable);
  };
  const auto is_own = [&](const Block& block) {
    return block.owner == context.rank && block.home.device == 0;
  };
  const std::vector<std::int64_t>& counts = context.layout.totals().blocks;
  return context.target.devices == 1 && !context.program.variables[variable].finish &&
         context.layout.size() == std::reduce(counts.begin(), counts.end()) &&
         std::ranges::none_of(context.phase.tasks, contributes_on_host) &&
         std::ranges::all_of(context.layout, is_own);
}

void add_reduction(Plan& plan, const Use& use, const Compilation& context) {
  const int variable = use.variable;
  const auto add_for_each_device = [&](Node::Kind kind) {
    // On the stream of the interiors, these can be replayed with the kernels around them.
    for (int device = 0; device < context.target.devices; ++device) {
      plan.nodes.push_back(
          {.kind = kind, .reduction = variable, .is_old = use.old, .device = device});
    }
  };
  const bool is_read = read_by_a_device(context.program, variable);
  const bool is_set_there = is_read && has_all_contributions(variable, context);
  add_for_each_device(Node::Kind::collect);
  if (is_set_there) plan.nodes.back().publishes = true;
  plan.nodes.push_back(
      {.kind = Node::Kind::reduce, .reduction = variable, .is_old = use.old, .urgent = true});
  if (is_read && !is_set_there) add_for_each_device(Node::Kind::publish);
}

}  // namespace

void prepare_leaf(int task, const Compilation& context) {
  context.leaves.tasks.prepare(key_of(task, context),
                               [&] { return TaskNodes(task, context).leaf(); });
}

std::shared_ptr<const TaskLeaf> leaf_of(int task, const Compilation& context) {
  return context.leaves.tasks.get(key_of(task, context),
                                  [&] { return TaskNodes(task, context).leaf(); });
}

void add_task_nodes(Plan& plan, int task, const Compilation& context) {
  const std::vector<Task>& tasks = context.phase.tasks;
  std::size_t marked = plan.nodes.size();
  const auto mark = [&](Saves serves) {
    for (; marked < plan.nodes.size(); ++marked) plan.nodes[marked].serves = serves;
  };
  if (tasks[task].flow) {
    plan.nodes.push_back({Node::Kind::task, task});
  } else {
    const std::shared_ptr<const TaskLeaf> leaf = leaf_of(task, context);
    for (const Node& node : leaf->nodes) plan.nodes.emplace_back(node).task = task;
  }
  mark(tasks[task].serves);
  for (const Use& use : tasks[task].uses) {
    // Each substep has loops of its own, which complete their reductions.
    const auto contributes = [&](const Task& other) {
      return other.has_use(use.variable, Mode::computes) &&
             context.phase.loop_around(other.segment) ==
                 context.phase.loop_around(tasks[task].segment);
    };
    if (context.program.variables[use.variable].kind == VariableKind::reduction && use.writes() &&
        std::none_of(tasks.begin() + task + 1, tasks.end(), contributes)) {
      add_reduction(plan, use, context);
      // Whenever any contributes, or its part would count in a later step.
      mark(context.phase.served_by(contributes));
    }
  }
}

}  // namespace selvage
