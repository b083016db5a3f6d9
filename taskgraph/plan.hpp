// What one rank does in one phase: nodes, and the edges between them. It holds no addresses.
#pragma once

#include <algorithm>

#include "ghosts.hpp"

namespace selvage {

/// What the plan is cut for.
struct Target {
  enum class Processor : std::uint8_t {
    cores,   ///< Each worker runs one cache-sized piece at a time.
    team,    ///< One launch shares many such pieces among a team of threads.
    device,  ///< One launch takes a few pieces, as large as they come.
  };
  Processor processor = Processor::cores;
  int threads = 1;
  /// The most cells in a piece on the host. A layer of such pieces, a few cells thick, is still in
  /// the shared cache when the next task or step follows it.
  std::int64_t piece_cells = std::int64_t{1} << 15;
};

/// The unit of execution: a box of points in one block.
struct Piece {
  int block;
  Box box;
};

/// Copies a box of one component of a field to ghosts, into a message or out of one.
struct Transfer {
  static constexpr int message = -1;

  int variable;
  int component;
  int from_block;
  int to_block;
  Box source;
  Int3 shift;  ///< From a ghost to its source.
  Affine map;
  std::int64_t message_offset = 0;  ///< In bytes.
  int piece = -1;                   ///< The piece of the node that writes its source, if one does.
};

struct Edge {
  int node;
  bool across_steps;  ///< It leaves one step and enters the next.
};

struct Node {
  enum class Kind : std::uint8_t {
    task,      ///< Runs a task on its pieces, and then its transfers.
    transfer,  ///< Only transfers: it packs, unpacks or fills ghosts.
    send,
    receive,
    collect,  ///< Brings a reduction's partial results from the device.
    reduce,   ///< Combines them over all ranks.
    publish,  ///< Takes the result to the device.
  };

  Kind kind;
  int task = -1;
  std::vector<Piece> pieces = {};
  Box patches = {};  ///< For a general task: those of the block that its pieces cover.
  std::vector<Transfer> transfers = {};
  int message = -1;
  int reduction = -1;

  bool urgent = false;  ///< Another rank may be waiting for it.
  int home = 0;         ///< The worker that takes it, unless another is idle.
  std::vector<Edge> predecessors = {};
};

struct Message {
  int peer;
  int tag;
  std::int64_t bytes;
};

struct Plan {
  const Phase* phase;
  std::vector<Node> nodes = {};  ///< In an order in which they could run one by one.
  std::vector<Message> messages = {};

  int count(Node::Kind kind) const {
    return static_cast<int>(std::count_if(nodes.begin(), nodes.end(),
                                          [&](const Node& node) { return node.kind == kind; }));
  }
};

struct Plans {
  Plan initialize;
  Plan advance;
  Plan output;
};

/// Compiles a program for one rank, from its blocks and their neighbours alone.
Plans compile(const Program& program, const Layout& layout, int rank, const Target& target);

}  // namespace selvage
