#pragma once

#include "taskgraph/planning/compilation.hpp"

namespace selvage {

/// Gathers the work of one task or exchange into nodes: one a piece or group for workers, and for a
/// team or a device one for the boundary layer and one for the rest.
class Batches {
 public:
  Batches(const Compilation& context, Node blank) : context_(context), blank_(std::move(blank)) {}

  Node& node_for(int device, int block, int piece, bool urgent);
  /// Appends the nodes, the urgent ones first.
  void finish(Plan& plan);

 private:
  const Compilation& context_;
  Node blank_;
  std::map<std::array<int, 4>, Node> nodes_;
};

}  // namespace selvage
