#pragma once

#include "taskgraph/planning/compilation.hpp"

namespace selvage {

/// Gathers the pieces of a task, or the transfers of an exchange, for nodes: one a piece or group
/// for workers, and for a team or a device one for the boundary layer and one for the rest.
template <class Item>
class Batches {
 public:
  struct Batch {
    Node node;
    std::vector<Item> items = {};
  };

  Batches(const Compilation& context, Node::Kind kind) : context_(context), kind_(kind) {}

  std::vector<Item>& items_for(int device, int block, int piece, bool urgent) {
    // Devices go first, since launching takes a moment and then frees the worker.
    BatchKey key{urgent ? 0 : 1, -device, 0, 0};
    if (device == host && !context_.target.team) {
      const std::optional<int> group = context_.local.group_of(block);
      key[2] = group.value_or(block);
      key[3] = group ? 0 : context_.local.turn_of(block, piece);
    }
    if (last_ == nullptr || last_->first != key) {
      const Node node{.kind = kind_,
                      .device = device,
                      .urgent = urgent,
                      .worker = context_.local.worker_of(block, piece)};
      last_ = &*batches_.try_emplace(key, Batch{node}).first;
    }
    return last_->second.items;
  }

  /// The urgent ones come first.
  std::map<BatchKey, Batch> take() && { return std::move(batches_); }

 private:
  const Compilation& context_;
  Node::Kind kind_;
  std::map<BatchKey, Batch> batches_;
  std::pair<const BatchKey, Batch>* last_ = nullptr;
};

}  // namespace selvage
