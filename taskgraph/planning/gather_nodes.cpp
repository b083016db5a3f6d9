#include "taskgraph/planning/compilation.hpp"

namespace selvage {
namespace {

/// All ranks' points, from their blocks to the replica, in the order of the ranks.
std::vector<Transfer> whole_level(const Gather& gather, const Compilation& context) {
  const Layout& layout = context.layout;
  const Variable& variable = context.program.variables[gather.variable];
  const BoxSet& defined = variable.defined[&context.phase == &context.program.initialize ? 0 : 1];
  std::vector<Transfer> transfers;
  for (const int block : layout.by_owner()) {
    const BoxSet owned = variable.owned_by(layout, block);
    for (const Box& box : (defined & owned).coalesce()) {
      for (int component = 0; component < variable.components; ++component) {
        transfers.push_back({component, block, Transfer::replica, box, {}, {}});
      }
    }
  }
  return transfers;
}

}  // namespace

void add_gather_nodes(Plan& plan, int gather, const Compilation& context) {
  const Layout& layout = context.layout;
  const Gather& gathered = context.phase.gathers[gather];
  Message message{context.rank, 0};
  std::map<int, std::vector<Transfer>> packed;  // by memory
  std::vector<Transfer> unpacked = whole_level(gathered, context);
  for (Transfer& transfer : unpacked) {
    const Block& block = layout[transfer.from_block];
    message.starts.resize(block.owner + 1, message.bytes);
    transfer.message_offset = message.bytes;
    message.bytes += transfer.bytes(context.program.variables[gathered.variable].scalar);
    if (block.owner == context.rank) {
      packed[block.home.memory()].emplace_back(transfer).to_block = Transfer::message;
    }
    transfer.from_block = Transfer::message;
  }
  message.starts.push_back(message.bytes);

  const auto add = [&](Node::Kind kind, int memory, const SharedList<Transfer>& list) {
    plan.nodes.push_back({.kind = kind,
                          .transfers = {{gathered.variable, list, gathered.old}},
                          .message = static_cast<int>(plan.messages.size()),
                          .gather = gather,
                          .replica = gathered.replica,
                          .device = memory,
                          .urgent = true});
  };
  for (auto& [memory, transfers] : packed)
    add(Node::Kind::transfer, memory, SharedList(std::move(transfers)));
  const SharedList to_replica(std::move(unpacked));
  add(Node::Kind::gather, host, {});
  for (const int memory : memories_of_replica(context.program, gathered.replica, layout,
                                              context.rank, context.target.devices)) {
    add(Node::Kind::transfer, memory, to_replica);
  }
  plan.messages.push_back(std::move(message));
}

}  // namespace selvage
