#include "taskgraph/planning/batches.hpp"

namespace selvage {

Node& Batches::node_for(int device, int block, int piece, bool urgent) {
  // Devices go first, since launching takes a moment and then frees the worker.
  std::array key{urgent ? 0 : 1, -device, 0, 0};
  if (device == host && !context_.target.team) {
    const std::optional<int> group = context_.local.group_of(block);
    key[2] = group.value_or(block);
    key[3] = group ? 0 : context_.local.turn_of(block, piece);
  }
  const auto [entry, is_new] = nodes_.try_emplace(key, blank_);
  Node& node = entry->second;
  if (is_new) {
    node.device = device;
    node.urgent = urgent;
    node.worker = context_.local.worker_of(block, piece);
  }
  return node;
}

void Batches::finish(Plan& plan) {
  for (auto& entry : nodes_) plan.nodes.push_back(std::move(entry.second));
}

}  // namespace selvage
