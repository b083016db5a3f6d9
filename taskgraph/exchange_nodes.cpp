#include <algorithm>

#include "batches.hpp"

namespace selvage {
namespace {

using Kind = Node::Kind;
using Transfers = std::vector<Transfer>;

Transfer packing(Transfer transfer) {
  transfer.to_block = Transfer::message;
  return transfer;
}

Transfer unpacking(Transfer transfer) {
  transfer.from_block = Transfer::message;
  transfer.map = {};  // The sender has applied it.
  return transfer;
}

class ExchangeNodes {
 public:
  ExchangeNodes(Plan& plan, const Exchange& exchange, const Compilation& context)
      : plan_(plan),
        exchange_(exchange),
        context_(context),
        layout_(context.layout),
        fills_(context, {Kind::transfer}) {}

  void add() && {
    for (const GhostNeed& need : exchange_.needs) sort_transfers(need);
    for (auto& [peer, transfers] : outgoing_) add_send(peer, transfers);
    for (auto& [memories, transfers] : crossing_) {
      add_crossing(memories.first, memories.second, transfers);
    }
    fills_.finish(plan_);
    for (auto& [peer, transfers] : incoming_) add_receive(peer, transfers);
  }

 private:
  int memory_of(int block) const { return layout_[block].home.memory(); }

  bool stays_within_blocks() const { return context_.cut == Cut::overlapped && !exchange_.of_old; }

  Transfers transfers_into(int block, const GhostNeed& need) const {
    const Variable& variable = context_.program.variables[need.variable];
    Transfers transfers;
    const Box cells = context_.cells_of(block, std::max(exchange_.before_task - 1, 0));
    const auto routes = stays_within_blocks() ? routes_within : routes_into;
    const Program& program = context_.program;
    const std::optional<Window> window =
        need.window < 0 ? std::nullopt : program.slots[need.window].window;
    if (window && program.holder_of(need.window, layout_, block)) return {};
    for (const Route& route : routes(block, cells, layout_, program, need)) {
      for (int component = 0; component < variable.components; ++component) {
        transfers.push_back({need.variable, component, route.source_block, block,
                             route.ghosts.shifted(route.shift), route.shift, route.maps[component],
                             window ? window->old : exchange_.of_old});
        transfers.back().window = need.window;
      }
    }
    return transfers;
  }

  void sort_transfers(const GhostNeed& need) {
    const int source = context_.program.variables[need.variable].level;
    const int level = need.window < 0 ? source : context_.program.slots[need.window].level;
    for (const int block : layout_.owned_by(context_.rank, level)) {
      for (const Transfer& transfer : transfers_into(block, need)) {
        const int peer = layout_[transfer.from_block].owner;
        const std::pair memories(memory_of(transfer.from_block), memory_of(transfer.to_block));
        if (peer != context_.rank) {
          incoming_[peer].push_back(transfer);
        } else if (memories.first != memories.second) {
          crossing_[memories].push_back(transfer);
        } else {
          add_fill(transfer, need);
        }
      }
    }
    if (stays_within_blocks()) return;
    for (const int neighbour : context_.local.neighbours(source, level)) {
      for (const Transfer& transfer : transfers_into(neighbour, need)) {
        if (layout_[transfer.from_block].owner != context_.rank) continue;
        outgoing_[layout_[neighbour].owner].push_back(transfer);
      }
    }
  }

  bool can_carry(const Node& node, const GhostNeed& need, int memory) const {
    if (node.task < need.first_carrier || node.device != memory) return false;
    return context_.phase.tasks[node.task].writes(need.variable);
  }

  bool has_skipping_writer(int variable) const {
    const std::vector<Task>& tasks = context_.phase.tasks;
    return std::any_of(tasks.begin(), tasks.end(),
                       [&](const Task& task) { return task.period > 1 && task.writes(variable); });
  }

  /// Hands each part of a transfer to the piece that last wrote it, where that is safe.
  void add_fill(Transfer transfer, const GhostNeed& need) {
    const int memory = memory_of(transfer.from_block);
    // Pieces that are streamed or skip steps cannot carry, and may be later than those that can.
    const bool may_be_carried =
        !layout_[transfer.from_block].home.streamed && !has_skipping_writer(need.variable);
    BoxSet left = transfer.source;
    for (auto node = plan_.nodes.rbegin();
         may_be_carried && node != plan_.nodes.rend() && !left.empty(); ++node) {
      if (!can_carry(*node, need, memory)) continue;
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
    const auto fill = [&](int tile, const Box& part) {
      transfer.source = part;
      fills_.node_for(memory, transfer.from_block, tile, false).transfers.push_back(transfer);
    };
    for (const Box& box : left) {
      if (memory == host) {
        context_.local.tilings().at(transfer.from_block).split(box, fill);
      } else {
        fill(0, box);
      }
    }
  }

  /// Gives each transfer its place in a new message, and returns that message's number.
  int lay_out(Message message, Transfers& transfers) {
    for (Transfer& transfer : transfers) message.append(transfer, context_.program);
    plan_.messages.push_back(message);
    return static_cast<int>(plan_.messages.size()) - 1;
  }

  /// MPI gets device memory only if it can take it, and all of the message belongs on one device.
  int buffer_memory(const Transfers& transfers, int Transfer::* block) const {
    const int memory = memory_of(transfers.front().*block);
    const auto is_there = [&](const Transfer& each) { return memory_of(each.*block) == memory; };
    const bool is_direct =
        context_.target.gpu_aware_mpi && std::all_of(transfers.begin(), transfers.end(), is_there);
    return is_direct ? memory : host;
  }

  /// Each memory's own processor packs and unpacks its part of a message.
  void add_copies(int message, const Transfers& transfers, bool packs) {
    std::map<int, Transfers> by_memory;
    for (const Transfer& transfer : transfers) {
      by_memory[memory_of(packs ? transfer.from_block : transfer.to_block)].push_back(
          packs ? packing(transfer) : unpacking(transfer));
    }
    for (auto& [memory, its_own] : by_memory) {
      plan_.nodes.push_back({.kind = Kind::transfer,
                             .transfers = std::move(its_own),
                             .message = message,
                             .device = memory,
                             .urgent = true});
    }
  }

  void add_send(int peer, Transfers& transfers) {
    const int message =
        lay_out({peer, exchange_.tag, buffer_memory(transfers, &Transfer::from_block)}, transfers);
    add_copies(message, transfers, true);
    plan_.nodes.push_back({.kind = Kind::send, .message = message, .urgent = true});
  }

  void add_receive(int peer, Transfers& transfers) {
    const int message =
        lay_out({peer, exchange_.tag, buffer_memory(transfers, &Transfer::to_block)}, transfers);
    plan_.nodes.push_back({.kind = Kind::receive, .message = message, .urgent = true});
    add_copies(message, transfers, false);
  }

  /// Kernels reach pinned host memory, so only two devices need a buffer each.
  void add_crossing(int from, int to, Transfers& transfers) {
    const bool between_devices = from != host && to != host;
    int message = lay_out({context_.rank, 0, between_devices ? from : host}, transfers);
    add_copies(message, transfers, true);
    if (between_devices) {
      plan_.nodes.push_back(
          {.kind = Kind::forward, .message = message, .device = from, .urgent = true});
      message = lay_out({context_.rank, 0, to}, transfers);
    }
    add_copies(message, transfers, false);
  }

  Plan& plan_;
  const Exchange& exchange_;
  const Compilation& context_;
  const Layout& layout_;
  Batches fills_;
  std::map<int, Transfers> incoming_;                  // by peer
  std::map<int, Transfers> outgoing_;                  // by peer
  std::map<std::pair<int, int>, Transfers> crossing_;  // from one memory to another
};

}  // namespace

void add_exchange_nodes(Plan& plan, const Exchange& exchange, const Compilation& context) {
  ExchangeNodes(plan, exchange, context).add();
}

}  // namespace selvage
