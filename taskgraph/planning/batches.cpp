#include "taskgraph/planning/batches.hpp"

namespace selvage {

Node& Batches::node_for(int device, int block, int piece, bool urgent) {
  const bool alone = device == host && !context_.target.team;
  // Devices go first, since launching takes a moment and then frees the worker.
  const auto [entry, is_new] =
      nodes_.try_emplace({urgent ? 0 : 1, -device, alone ? block : 0,
                          alone ? context_.local.turn_of(block, piece) : 0},
                         blank_);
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
