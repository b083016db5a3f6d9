#include <algorithm>

#include "dependencies.hpp"
#include "tiling.hpp"

namespace selvage {
namespace {

using Processor = Target::Processor;

/// Patches are grouped beyond this many nodes for one general task on one block.
constexpr std::size_t most_patch_groups = 512;
constexpr std::int64_t message_alignment = 8;

bool uses(const Task& task, int variable, Mode mode) {
  return std::any_of(task.uses.begin(), task.uses.end(),
                     [&](const Use& use) { return use.variable == variable && use.mode == mode; });
}

std::vector<Box> patch_groups(const Box& patches) {
  std::vector<Box> groups{patches};
  while (2 * groups.size() <= most_patch_groups && std::ssize(groups) < patches.volume()) {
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

class Compiler {
 public:
  Compiler(const Program& program, const Phase& phase, const Layout& layout, int rank,
           const LocalBlocks& local, Processor processor)
      : program_(program),
        phase_(phase),
        layout_(layout),
        rank_(rank),
        processor_(processor),
        local_(local),
        plan_{&phase} {}

  Plan compile() && {
    for (int task = 0; task <= std::ssize(phase_.tasks); ++task) {
      for (const Exchange& exchange : phase_.exchanges) {
        if (exchange.before_task == task) add_exchange(exchange);
      }
      if (task == std::ssize(phase_.tasks)) break;
      add_task(task);
      add_reductions_completed_by(task);
    }
    link_nodes(plan_, program_, local_);
    return std::move(plan_);
  }

 private:
  /// Gathers the work of one task or exchange into nodes: one a tile for cores, and otherwise one
  /// for the rim and one for the rest.
  class Batches {
   public:
    Batches(Compiler& compiler, Node blank, bool rim_first)
        : compiler_(compiler), blank_(std::move(blank)), rim_first_(rim_first) {}

    template <class Add>
    void split(int block, const Box& box, Add add) {
      const Tiling& tiling = compiler_.local_.tilings().at(block);
      if (compiler_.processor_ == Processor::device && !rim_first_) {
        add(node_for(block, 0, false), box);
        return;
      }
      tiling.split(box, [&](int tile, const Box& part) {
        add(node_for(block, tile, rim_first_ && tiling.in_rim(tile)), part);
      });
    }

    Node& node_for(int block, int tile, bool urgent) {
      const bool alone = compiler_.processor_ == Processor::cores;
      const auto [entry, is_new] =
          nodes_.try_emplace({urgent ? 0 : 1, alone ? block : 0, alone ? tile : 0}, blank_);
      entry->second.urgent = urgent;
      if (is_new) entry->second.home = compiler_.local_.home_of(block, tile);
      return entry->second;
    }

    void finish() {
      for (auto& entry : nodes_) compiler_.plan_.nodes.push_back(std::move(entry.second));
    }

   private:
    Compiler& compiler_;
    Node blank_;
    bool rim_first_;
    std::map<std::array<int, 3>, Node> nodes_;
  };

  void add_task(int index) {
    const Task& task = phase_.tasks[index];
    const Node blank{Node::Kind::task, index};
    const bool near_messages = std::any_of(task.uses.begin(), task.uses.end(), [&](const Use& use) {
      return use.crosses || (use.writes() && program_.variables[use.variable].exchanged);
    });
    Batches batches(*this, blank, near_messages);
    for (const auto& entry : local_.tilings()) {
      const int block = entry.first;
      if (task.line_axis) {
        batches.node_for(block, 0, false)
            .pieces.push_back({block, line_of(task, *task.line_axis, block)});
      } else if (task.general) {
        add_patch_groups(blank, block, near_messages);
      } else if (task.kernel) {
        for (const Box& box : points_of(task, block, layout_[block].cells)) {
          batches.split(block, box,
                        [&](Node& node, const Box& part) { node.pieces.push_back({block, part}); });
        }
      }
    }
    batches.finish();
  }

  BoxSet points_of(const Task& task, int block, const Box& cells) const {
    return (task.region & task.points->owned_by(layout_[block].grid_box, cells)).coalesce();
  }

  Box line_of(const Task& task, int axis, int block) const {
    const auto written =
        std::find_if(task.uses.begin(), task.uses.end(), std::mem_fn(&Use::writes));
    const Slot& slot = program_.slots[program_.variables[written->variable].slot];
    const Box& cells = layout_[block].cells;
    const Box stored = cells.grown(slot.below, slot.above);
    return Box{cells.lo, cells.lo + Int3::filled(1)}.sliced(axis, stored.lo[axis], stored.hi[axis]);
  }

  void add_patch_groups(const Node& blank, int block, bool near_messages) {
    const Tiling& tiling = local_.tilings().at(block);
    for (const Box& patches : patch_groups(layout_[block].patches)) {
      const Box cells = layout_.level().boxes()[layout_[block].grid_box].cells_of(patches);
      Node node = blank;
      node.patches = patches;
      for (const Box& box : points_of(phase_.tasks[blank.task], block, cells)) {
        node.pieces.push_back({block, box});
      }
      tiling.split(cells, [&](int tile, const Box& /*part*/) {
        node.urgent = node.urgent || (near_messages && tiling.in_rim(tile));
        node.home = local_.home_of(block, tile);
      });
      if (!node.pieces.empty()) plan_.nodes.push_back(std::move(node));
    }
  }

  void add_reductions_completed_by(int index) {
    for (const Use& use : phase_.tasks[index].uses) {
      const auto contributes = [&](const Task& t) { return uses(t, use.variable, Mode::computes); };
      if (program_.variables[use.variable].kind != VariableKind::reduction || !use.writes() ||
          std::any_of(phase_.tasks.begin() + index + 1, phase_.tasks.end(), contributes)) {
        continue;
      }
      const auto add = [&](Node::Kind kind) {
        plan_.nodes.push_back({.kind = kind, .reduction = use.variable, .urgent = true});
      };
      if (processor_ == Processor::device) add(Node::Kind::collect);
      add(Node::Kind::reduce);
      if (processor_ == Processor::device && read_by_a_kernel(use.variable))
        add(Node::Kind::publish);
    }
  }

  bool read_by_a_kernel(int variable) const {
    const auto reads_it = [&](const Task& t) { return t.kernel && uses(t, variable, Mode::reads); };
    const auto phases = program_.phases();
    return std::any_of(phases.begin(), phases.end(), [&](const Phase* phase) {
      return std::any_of(phase->tasks.begin(), phase->tasks.end(), reads_it);
    });
  }

  std::vector<Transfer> transfers_into(int block, const GhostNeed& need) const {
    const Variable& variable = program_.variables[need.variable];
    std::vector<Transfer> transfers;
    for (const Route& route : routes_into(block, layout_, variable, need)) {
      for (int component = 0; component < variable.components; ++component) {
        transfers.push_back({need.variable, component, route.source_block, block,
                             route.ghosts.shifted(route.shift), route.shift,
                             route.maps[component]});
      }
    }
    return transfers;
  }

  void add_exchange(const Exchange& exchange) {
    std::map<int, std::vector<Transfer>> incoming;  // by peer
    std::map<int, std::vector<Transfer>> outgoing;
    Batches fills(*this, {Node::Kind::transfer}, false);
    for (const GhostNeed& need : exchange.needs) {
      for (const auto& entry : local_.tilings()) {
        for (Transfer& transfer : transfers_into(entry.first, need)) {
          const int peer = layout_[transfer.from_block].owner;
          if (peer == rank_) {
            add_local_transfer(transfer, need, fills);
            continue;
          }
          transfer.from_block = Transfer::message;
          transfer.map = {};  // The sender has applied it.
          incoming[peer].push_back(transfer);
        }
      }
      for (const int neighbour : local_.neighbours()) {
        for (Transfer& transfer : transfers_into(neighbour, need)) {
          if (layout_[transfer.from_block].owner != rank_) continue;
          transfer.to_block = Transfer::message;
          outgoing[layout_[neighbour].owner].push_back(transfer);
        }
      }
    }
    for (auto& [peer, transfers] : outgoing) {
      add_message(Node::Kind::send, {peer, exchange.tag, 0}, std::move(transfers));
    }
    fills.finish();
    for (auto& [peer, transfers] : incoming) {
      add_message(Node::Kind::receive, {peer, exchange.tag, 0}, std::move(transfers));
    }
  }

  /// Hands each part of a transfer to the piece that last wrote it, where that is safe.
  void add_local_transfer(Transfer transfer, const GhostNeed& need, Batches& fills) {
    BoxSet left = transfer.source;
    for (auto node = plan_.nodes.rbegin(); node != plan_.nodes.rend() && !left.empty(); ++node) {
      if (node->task < need.first_carrier) continue;
      const Task& task = phase_.tasks[node->task];
      if (!uses(task, need.variable, Mode::computes) &&
          !uses(task, need.variable, Mode::modifies)) {
        continue;
      }
      for (int piece = 0; piece < std::ssize(node->pieces); ++piece) {
        const auto& [block, box] = node->pieces[piece];
        if (block != transfer.from_block || !box.overlaps(transfer.source)) continue;
        for (const Box& part : left& box) {
          node->transfers.push_back(transfer);
          node->transfers.back().source = part;
          node->transfers.back().piece = piece;
        }
        left -= box;
      }
    }
    for (const Box& box : left) {
      fills.split(transfer.from_block, box, [&](Node& node, const Box& part) {
        transfer.source = part;
        node.transfers.push_back(transfer);
      });
    }
  }

  void add_message(Node::Kind direction, Message message, std::vector<Transfer> transfers) {
    for (Transfer& transfer : transfers) {
      const std::int64_t bytes =
          transfer.source.volume() * bytes_of(program_.variables[transfer.variable].scalar);
      transfer.message_offset = message.bytes;
      message.bytes += (bytes + message_alignment - 1) / message_alignment * message_alignment;
    }
    const int index = static_cast<int>(plan_.messages.size());
    plan_.messages.push_back(message);
    const Node travel{.kind = direction, .message = index, .urgent = true};
    if (direction == Node::Kind::receive) plan_.nodes.push_back(travel);
    plan_.nodes.push_back({.kind = Node::Kind::transfer,
                           .transfers = std::move(transfers),
                           .message = index,
                           .urgent = true});
    if (direction == Node::Kind::send) plan_.nodes.push_back(travel);
  }

  const Program& program_;
  const Phase& phase_;
  const Layout& layout_;
  int rank_;
  Processor processor_;
  const LocalBlocks& local_;
  Plan plan_;
};

}  // namespace

Plans compile(const Program& program, const Layout& layout, int rank, const Target& target) {
  const LocalBlocks local(program, layout, rank, target);
  const auto plan = [&](const Phase& phase) {
    return Compiler(program, phase, layout, rank, local, target.processor).compile();
  };
  return {plan(program.initialize), plan(program.advance), plan(program.output)};
}

}  // namespace selvage
