// Joins the leaves of an exchange's fields into nodes, with one message to each neighbour.
#include "taskgraph/planning/exchange_leaves.hpp"

namespace selvage {
namespace {

using Kind = Node::Kind;

FieldTransfers for_need(const GhostNeed& need, const SharedList<Transfer>& list,
                        std::int64_t message_offset = 0) {
  return {need.variable, list, need.old, need.window, need.fraction, message_offset};
}

/// All fields of one message.
struct Contents {
  using ByMemory = std::map<int, std::vector<FieldTransfers>>;

  std::int64_t bytes = 0;
  ByMemory packed;
  ByMemory unpacked;

  void append(const GhostNeed& need, const ExchangeLeaf::MessagePart& part) {
    for (const auto& [memory, list] : part.packed)
      packed[memory].push_back(for_need(need, list, bytes));
    for (const auto& [memory, list] : part.unpacked)
      unpacked[memory].push_back(for_need(need, list, bytes));
    bytes += part.bytes;
  }
};

class ExchangeNodes {
 public:
  ExchangeNodes(Plan& plan, const Exchange& exchange, const Compilation& context)
      : plan_(plan), exchange_(exchange), context_(context) {}

  void add(std::span<const int> first_nodes) && {
    for (const GhostNeed& need : exchange_.needs) add_field(need, first_nodes);
    for (const auto& [peer, contents] : outgoing_) add_send(peer, contents);
    for (const auto& [memories, contents] : crossing_)
      add_crossing(memories.first, memories.second, contents);
    for (auto& entry : fills_) plan_.nodes.push_back(std::move(entry.second));
    for (const auto& [peer, contents] : incoming_) add_receive(peer, contents);
  }

 private:
  void add_field(const GhostNeed& need, std::span<const int> first_nodes) {
    const std::vector<Carrier> carriers = carriers_of(exchange_, need, context_);
    const std::shared_ptr<const ExchangeLeaf> leaf = leaf_of(exchange_, need, carriers, context_);
    for (const auto& [place, list] : leaf->carried) {
      const Carrier& carrier = carriers[place];
      plan_.nodes[first_nodes[carrier.task] + carrier.number].transfers.push_back(
          for_need(need, list));
    }
    for (const auto& [key, fill] : leaf->fills)
      fills_.try_emplace(key, fill.node)
          .first->second.transfers.push_back(for_need(need, fill.transfers));
    for (const auto& [peer, part] : leaf->outgoing) outgoing_[peer].append(need, part);
    for (const auto& [peer, part] : leaf->incoming) incoming_[peer].append(need, part);
    for (const auto& [memories, part] : leaf->crossing) crossing_[memories].append(need, part);
  }

  int add_message(Message message) {
    plan_.messages.push_back(std::move(message));
    return static_cast<int>(plan_.messages.size()) - 1;
  }

  /// MPI gets device memory only if it can take it, and all of the message belongs on one device.
  int buffer_memory(const Contents::ByMemory& parts) const {
    return context_.target.gpu_aware_mpi && parts.size() == 1 ? parts.begin()->first : host;
  }

  void add_copies(int message, const Contents::ByMemory& parts) {
    for (const auto& [memory, transfers] : parts) {
      plan_.nodes.push_back({.kind = Kind::transfer,
                             .transfers = transfers,
                             .message = message,
                             .device = memory,
                             .urgent = true});
    }
  }

  void add_send(int peer, const Contents& contents) {
    const int message =
        add_message({peer, exchange_.tag, buffer_memory(contents.packed), contents.bytes});
    add_copies(message, contents.packed);
    plan_.nodes.push_back({.kind = Kind::send, .message = message, .urgent = true});
  }

  void add_receive(int peer, const Contents& contents) {
    const int message =
        add_message({peer, exchange_.tag, buffer_memory(contents.unpacked), contents.bytes});
    plan_.nodes.push_back({.kind = Kind::receive, .message = message, .urgent = true});
    add_copies(message, contents.unpacked);
  }

  /// Kernels reach pinned host memory, so only two devices need a buffer each.
  void add_crossing(int from, int to, const Contents& contents) {
    const bool between_devices = from != host && to != host;
    int message = add_message({context_.rank, 0, between_devices ? from : host, contents.bytes});
    add_copies(message, contents.packed);
    if (between_devices) {
      plan_.nodes.push_back(
          {.kind = Kind::forward, .message = message, .device = from, .urgent = true});
      message = add_message({context_.rank, 0, to, contents.bytes});
    }
    add_copies(message, contents.unpacked);
  }

  Plan& plan_;
  const Exchange& exchange_;
  const Compilation& context_;
  std::map<BatchKey, Node> fills_;
  std::map<int, Contents> incoming_;                  // by peer
  std::map<int, Contents> outgoing_;                  // by peer
  std::map<std::pair<int, int>, Contents> crossing_;  // from one memory to another
};

}  // namespace

void add_exchange_nodes(Plan& plan, const Exchange& exchange, std::span<const int> first_nodes,
                        const Compilation& context) {
  ExchangeNodes(plan, exchange, context).add(first_nodes);
}

}  // namespace selvage
