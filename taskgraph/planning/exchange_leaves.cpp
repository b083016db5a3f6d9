// Turns the routes of a need into transfers, and sorts those by the nodes that will run them.
#include "taskgraph/planning/exchange_leaves.hpp"

#include <algorithm>

#include "taskgraph/planning/batches.hpp"

namespace selvage {
namespace {

using Transfers = std::vector<Transfer>;

constexpr int few_pieces = 32;

class TransferSorter {
 public:
  TransferSorter(const Exchange& exchange, const GhostNeed& need, std::span<const Carrier> carriers,
                 const Compilation& context)
      : exchange_(exchange),
        need_(need),
        field_(context.program.variables[need.variable]),
        context_(context),
        layout_(context.layout),
        question_(is_overlapped() ? -1 : context.route_cache.question_of(need)),
        fills_(context, Node::Kind::transfer) {
    for (int place = 0; place < std::ssize(carriers); ++place) {
      const Carrier& carrier = carriers[place];
      for (int piece = 0; piece < std::ssize(carrier.pieces); ++piece) {
        const int block = carrier.pieces[piece].block;
        if (!layout_[block].home.streamed && carrier.device == memory_of(block))
          writers_[block].push_back({place, piece, carrier.pieces[piece].box});
      }
    }
  }

  ExchangeLeaf leaf() && {
    const int rank = context_.rank;
    const int level = context_.program.level_filled_by(need_);
    for (const int block : layout_.owned_by(rank, level)) {
      for (Transfer& transfer : transfers_into(block, std::nullopt)) {
        const int peer = layout_[transfer.from_block].owner;
        const std::pair memories(memory_of(transfer.from_block), memory_of(block));
        if (peer != rank) {
          incoming_[peer].push_back(std::move(transfer));
        } else if (memories.first != memories.second) {
          crossing_[memories].push_back(std::move(transfer));
        } else {
          add_fill(std::move(transfer));
        }
      }
    }
    for (const int neighbour : context_.local.neighbours(field_.level, level)) {
      if (stays_within_blocks()) break;
      for (Transfer& transfer : transfers_into(neighbour, rank))
        outgoing_[layout_[neighbour].owner].push_back(std::move(transfer));
    }

    ExchangeLeaf leaf{question_};
    for (auto& [place, its] : carried_) leaf.carried[place] = SharedList(std::move(its));
    for (auto& [key, batch] : std::move(fills_).take())
      leaf.fills.emplace(key, ExchangeLeaf::Fill{batch.node, SharedList(std::move(batch.items))});
    for (auto& [peer, its] : outgoing_) leaf.outgoing[peer] = lay_out(its);
    for (auto& [peer, its] : incoming_) leaf.incoming[peer] = lay_out(its);
    for (auto& [memories, its] : crossing_) leaf.crossing[memories] = lay_out(its);
    return leaf;
  }

 private:
  /// A piece of a carrier.
  struct Writer {
    int place;
    int piece;
    Box box;
  };

  int memory_of(int block) const { return layout_[block].home.memory(); }
  bool is_overlapped() const { return context_.cut == Cut::overlapped; }
  bool stays_within_blocks() const { return is_overlapped() && !need_.old; }

  /// From one rank, or from all. They last until the next call.
  Transfers& transfers_into(int block, std::optional<int> giver) {
    const Program& program = context_.program;
    transfers_.clear();
    if (need_.window >= 0 && !program.has_array(need_.window, layout_, block)) return transfers_;
    std::vector<Route> with_margins;
    if (is_overlapped()) {
      const Box cells = context_.cells_of(block, std::max(exchange_.before_task - 1, 0));
      with_margins = (stays_within_blocks() ? routes_within : routes_into)(block, cells, layout_,
                                                                           program, need_);
    }
    for (const Route& route :
         is_overlapped() ? with_margins : context_.route_cache.routes_into(block, question_)) {
      const Block& source = layout_[route.source_block];
      const bool is_read_in_place = field_.coarsening && source.shares_home_with(layout_[block]);
      if (!is_read_in_place && source.owner == giver.value_or(source.owner)) add(route, block);
    }
    return transfers_;
  }

  void add(const Route& route, int block) {
    for (int component = 0; component < field_.components; ++component) {
      const Affine map = route.maps.empty() ? Affine{} : route.maps[component];
      if (component > 0 && map == transfers_.back().map) {
        ++transfers_.back().components;
      } else {
        transfers_.push_back({component, route.source_block, block,
                              route.ghosts.shifted(route.shift), route.shift, map});
      }
      std::ranges::copy_if(route.terms, std::back_inserter(transfers_.back().terms),
                           [&](const WallTerm& term) { return term.component == component; });
    }
  }

  /// Hands each part of a transfer to the piece that last wrote it, where that is safe.
  void add_fill(Transfer transfer) {
    const int block = transfer.from_block;
    const int memory = memory_of(block);
    const auto known = transfer.terms.empty() ? writers_.find(block) : writers_.end();
    if (memory != host && known == writers_.end()) {
      fills_.items_for(memory, block, 0, false).push_back(std::move(transfer));
      return;
    }
    const auto carry = [&](const Writer& writer, const Box& part) {
      Transfer& carried = carried_[writer.place].emplace_back(transfer);
      carried.source = part;
      carried.piece = writer.piece;
    };
    const auto writers = known == writers_.end() ? std::span<Writer>() : std::span(known->second);
    const auto has_a_part = [&](const Writer& each) { return each.box.overlaps(transfer.source); };
    auto writer = std::ranges::find_if(writers, has_a_part);
    if (writer != writers.end() && writer->box.contains(transfer.source)) {
      carry(*writer, transfer.source);
      return;
    }
    BoxSet left = transfer.source;
    for (; writer != writers.end() && !left.empty(); ++writer) {
      if (!has_a_part(*writer)) continue;
      for (const Box& part : left & writer->box) carry(*writer, part);
      left -= writer->box;
    }
    const auto fill = [&](int piece, const Box& part) {
      fills_.items_for(memory, block, piece, false).emplace_back(transfer).source = part;
    };
    for (const Box& box : left) {
      if (memory == host) {
        context_.local.lattice_of(block).split(box, fill);
      } else {
        fill(0, box);
      }
    }
  }

  /// Each memory's own processor packs and unpacks its part of a message.
  ExchangeLeaf::MessagePart lay_out(Transfers& transfers) const {
    ExchangeLeaf::MessagePart part;
    std::map<int, Transfers> packed;
    std::map<int, Transfers> unpacked;
    for (Transfer& transfer : transfers) {
      transfer.message_offset = part.bytes;
      part.bytes += transfer.bytes(field_.scalar);
      if (layout_[transfer.from_block].owner == context_.rank) {
        Transfer& packing = packed[memory_of(transfer.from_block)].emplace_back(transfer);
        packing.to_block = Transfer::message;
        packing.terms.clear();  // The receiver adds them.
      }
      if (layout_[transfer.to_block].owner == context_.rank) {
        Transfer& unpacking = unpacked[memory_of(transfer.to_block)].emplace_back(transfer);
        unpacking.from_block = Transfer::message;
        unpacking.map = {};  // The sender has applied it.
      }
    }
    for (auto& [memory, its] : packed) part.packed[memory] = SharedList(std::move(its));
    for (auto& [memory, its] : unpacked) part.unpacked[memory] = SharedList(std::move(its));
    return part;
  }

  const Exchange& exchange_;
  const GhostNeed& need_;
  const Variable& field_;
  const Compilation& context_;
  const Layout& layout_;
  int question_;
  std::unordered_map<int, std::vector<Writer>> writers_;  // by block, the latest first
  Transfers transfers_;
  Batches<Transfer> fills_;
  std::map<int, Transfers> carried_;
  std::map<int, Transfers> incoming_;
  std::map<int, Transfers> outgoing_;
  std::map<std::pair<int, int>, Transfers> crossing_;
};

/// Margins shrink from step to step, so no two of their exchanges are alike.
MemoKey key_of(const GhostNeed& need, std::span<const Carrier> carriers,
               const Compilation& context) {
  if (context.cut == Cut::overlapped) return {-unique_number()};
  const bool may_have_holder =
      need.window >= 0 && !context.program.slots[need.window].window.value_or(Window{}).is_a_copy;
  MemoKey key{context.route_cache.question_of(need), static_cast<int>(context.cut),
              may_have_holder ? need.window : -1};
  for (const Carrier& carrier : carriers) key.push_back(carrier.pieces.id());
  return key;
}

}  // namespace

std::vector<Carrier> carriers_of(const Exchange& exchange, const GhostNeed& need,
                                 const Compilation& context) {
  const std::vector<Task>& tasks = context.phase.tasks;
  // Such a task cannot carry, and may be later than those that can.
  const auto cannot_carry = [&](const Task& task) {
    const bool has_other_indices =
        task.interface.kind == CoarseFineInterface::Kind::fresh && task.interface.by_coarse_cells;
    return (task.period > 1 || has_other_indices) && task.writes(need.variable);
  };
  if (std::ranges::any_of(tasks, cannot_carry)) return {};

  std::vector<Carrier> carriers;
  bool has_many_pieces = false;
  for (int task = exchange.before_task - 1; task >= need.first_carrier; --task) {
    const bool writes_only_ghosts = tasks[task].interface.kind == CoarseFineInterface::Kind::ghosts;
    if (writes_only_ghosts || !tasks[task].writes(need.variable)) continue;
    const std::shared_ptr<const TaskLeaf> leaf = leaf_of(task, context);
    for (int number = static_cast<int>(leaf->nodes.size()) - 1; number >= 0; --number) {
      const Node& node = leaf->nodes[number];
      // Such pieces have more copies than a kernel takes, and would only cut those up.
      has_many_pieces |= node.device != host && std::ssize(node.pieces) > few_pieces;
      carriers.push_back({task, number, node.device, node.pieces});
    }
  }
  if (has_many_pieces)
    std::erase_if(carriers, [](const Carrier& each) { return each.device != host; });
  return carriers;
}

void prepare_leaf(const Exchange& exchange, const GhostNeed& need, const Compilation& context) {
  const std::vector<Carrier> carriers = carriers_of(exchange, need, context);
  context.leaves.exchanges.prepare(key_of(need, carriers, context), [&] {
    return TransferSorter(exchange, need, carriers, context).leaf();
  });
}

std::shared_ptr<const ExchangeLeaf> leaf_of(const Exchange& exchange, const GhostNeed& need,
                                            std::span<const Carrier> carriers,
                                            const Compilation& context) {
  return context.leaves.exchanges.get(key_of(need, carriers, context), [&] {
    return TransferSorter(exchange, need, carriers, context).leaf();
  });
}

}  // namespace selvage
