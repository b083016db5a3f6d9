#include <algorithm>

#include "taskgraph/planning/batches.hpp"

namespace selvage {
namespace {

using Kind = Node::Kind;
using Transfers = std::vector<Transfer>;

constexpr int few_pieces = 32;

Transfer packing(Transfer transfer) {
  transfer.to_block = Transfer::message;
  transfer.terms.clear();  // The receiver adds them.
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

  bool stays_within_blocks(const GhostNeed& need) const {
    return context_.cut == Cut::overlapped && !need.old;
  }

  /// Whether a copy may be part of a GPU's kernel, which takes only single components. An array has
  /// too many.
  bool may_ride(const GhostNeed& need, int from, int to) const {
    return layout_[from].owner == layout_[to].owner && memory_of(from) == memory_of(to) &&
           memory_of(from) != host && !carriers_.empty() &&
           !context_.program.variables[need.variable].members;
  }

  /// Those to the block that `keeps` accepts, by their source.
  template <class Keeps>
  Transfers transfers_into(int block, const GhostNeed& need, const Keeps& keeps) const {
    const Program& program = context_.program;
    if (need.window >= 0 && program.holder_of(need.window, layout_, block)) return {};
    std::vector<Route> with_margins;
    if (context_.cut == Cut::overlapped) {
      const Box cells = context_.cells_of(block, std::max(exchange_.before_task - 1, 0));
      with_margins = (stays_within_blocks(need) ? routes_within : routes_into)(
          block, cells, layout_, program, need);
    }
    const std::vector<Route>& routes = context_.cut == Cut::overlapped
                                           ? with_margins
                                           : context_.route_cache.routes_into(block, need);
    Transfers transfers;
    transfers.reserve(routes.size());
    const int components = program.variables[need.variable].components;
    for (const Route& route : routes) {
      if (!keeps(layout_[route.source_block])) continue;
      const bool joins_components = !may_ride(need, route.source_block, block);
      for (int component = 0; component < components; ++component) {
        const Affine map = route.maps.empty() ? Affine{} : route.maps[component];
        if (component > 0 && joins_components && map == transfers.back().map) {
          ++transfers.back().components;
        } else {
          transfers.push_back({need.variable, component, route.source_block, block,
                               route.ghosts.shifted(route.shift), route.shift, map, need.old});
          transfers.back().window = need.window;
          transfers.back().fraction = need.fraction;
        }
        std::ranges::copy_if(route.terms, std::back_inserter(transfers.back().terms),
                             [&](const WallTerm& term) { return term.component == component; });
      }
    }
    return transfers;
  }

  void sort_transfers(const GhostNeed& need) {
    const int source = context_.program.variables[need.variable].level;
    const int level = need.window < 0 ? source : context_.program.slots[need.window].level;
    find_carriers(need);
    const auto any = [](const Block& /*giver*/) { return true; };
    for (const int block : layout_.owned_by(context_.rank, level)) {
      for (Transfer& transfer : transfers_into(block, need, any)) {
        const int peer = layout_[transfer.from_block].owner;
        const std::pair memories(memory_of(transfer.from_block), memory_of(transfer.to_block));
        if (peer != context_.rank) {
          incoming_[peer].push_back(transfer);
        } else if (memories.first != memories.second) {
          crossing_[memories].push_back(transfer);
        } else {
          add_fill(std::move(transfer));
        }
      }
    }
    if (stays_within_blocks(need)) return;
    const auto is_own = [&](const Block& giver) { return giver.owner == context_.rank; };
    for (const int neighbour : context_.local.neighbours(source, level)) {
      for (const Transfer& transfer : transfers_into(neighbour, need, is_own)) {
        outgoing_[layout_[neighbour].owner].push_back(transfer);
      }
    }
  }

  void find_carriers(const GhostNeed& need) {
    carriers_.clear();
    const std::vector<Task>& tasks = context_.phase.tasks;
    // Pieces that are streamed or skip steps cannot carry, and may be later than those that can.
    const auto skips = [&](const Task& task) {
      return task.period > 1 && task.writes(need.variable);
    };
    if (std::any_of(tasks.begin(), tasks.end(), skips)) return;
    bool has_many_pieces = false;
    for (int number = static_cast<int>(plan_.nodes.size()) - 1; number >= 0; --number) {
      const Node& node = plan_.nodes[number];
      if (node.task < 0) continue;
      if (node.task < need.first_carrier) break;  // Nodes are in the order of their tasks.
      if (!tasks[node.task].writes(need.variable)) continue;
      if (tasks[node.task].interface.kind == CoarseFineInterface::Kind::ghosts)
        continue;  // It writes only ghosts.
      // Such pieces share a launch, which takes no copies. They would only cut those up.
      if (node.device != host && std::ssize(node.pieces) > few_pieces) {
        std::erase_if(carriers_, [&](const auto& entry) { return memory_of(entry.first) != host; });
        has_many_pieces = true;
      }
      if (node.device != host && has_many_pieces) continue;
      for (int piece = 0; piece < std::ssize(node.pieces); ++piece) {
        const auto& [block, box] = node.pieces[piece];
        if (layout_[block].home.streamed || node.device != memory_of(block)) continue;
        carriers_[block].push_back({number, piece, box});
      }
    }
  }

  /// Hands each part of a transfer to the piece that last wrote it, where that is safe.
  void add_fill(Transfer transfer) {
    const int memory = memory_of(transfer.from_block);
    const auto carry = [&](const Carrier& carrier, const Box& part) {
      Transfer& carried = plan_.nodes[carrier.node].transfers.emplace_back(transfer);
      carried.source = part;
      carried.piece = carrier.piece;
    };
    if (memory != host && carriers_.empty()) {
      fills_.node_for(memory, transfer.from_block, 0, false)
          .transfers.push_back(std::move(transfer));
      return;
    }
    const auto carriers =
        transfer.terms.empty() ? std::span(carriers_[transfer.from_block]) : std::span<Carrier>();
    const auto has_a_part = [&](const Carrier& each) { return each.box.overlaps(transfer.source); };
    auto carrier = std::find_if(carriers.begin(), carriers.end(), has_a_part);
    if (carrier != carriers.end() && carrier->box.contains(transfer.source)) {
      carry(*carrier, transfer.source);
      return;
    }
    BoxSet left = transfer.source;
    for (; carrier != carriers.end() && !left.empty(); ++carrier) {
      if (!has_a_part(*carrier)) continue;
      for (const Box& part : left & carrier->box) carry(*carrier, part);
      left -= carrier->box;
    }
    const auto fill = [&](int piece, const Box& part) {
      transfer.source = part;
      fills_.node_for(memory, transfer.from_block, piece, false).transfers.push_back(transfer);
    };
    for (const Box& box : left) {
      if (memory == host) {
        context_.local.lattices().at(transfer.from_block).split(box, fill);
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

  /// A piece that writes the variable of a need.
  struct Carrier {
    int node;
    int piece;
    Box box;
  };

  Plan& plan_;
  const Exchange& exchange_;
  const Compilation& context_;
  const Layout& layout_;
  Batches fills_;
  std::unordered_map<int, std::vector<Carrier>> carriers_;  // by block, the latest first
  std::map<int, Transfers> incoming_;                       // by peer
  std::map<int, Transfers> outgoing_;                       // by peer
  std::map<std::pair<int, int>, Transfers> crossing_;       // from one memory to another
};

}  // namespace

void add_exchange_nodes(Plan& plan, const Exchange& exchange, const Compilation& context) {
  ExchangeNodes(plan, exchange, context).add();
}

}  // namespace selvage
