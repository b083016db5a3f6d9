#include "taskgraph/planning/compilation.hpp"

namespace selvage {

void add_relocation_nodes(Plan& plan, const Compilation& context) {
  const Program& program = context.program;
  // Workers share the blocks on the host. A device takes all of its own.
  std::map<std::pair<int, int>, std::vector<Piece>> batches;  // by memory and block
  const Variable& identifiers = program.variables[program.particles.front().id];
  for (const int block : program.blocks_with(identifiers, context.layout, context.rank)) {
    const int memory = context.layout[block].home.memory();
    const int first = memory == host ? context.local.group_of(block).value_or(block) : 0;
    batches[{memory, first}].push_back({block, context.layout[block].cells});
  }
  const auto add_for_blocks = [&](Node::Kind kind) {
    for (const auto& [key, pieces] : batches) {
      plan.nodes.push_back({.kind = kind,
                            .pieces = SharedList(pieces),
                            .urgent = key.first != host,
                            .worker = context.local.worker_of(pieces.front().block, 0)});
    }
  };
  add_for_blocks(Node::Kind::pack_particles);
  plan.nodes.push_back({.kind = Node::Kind::exchange_particles, .urgent = true});
  add_for_blocks(Node::Kind::sort_particles);
}

}  // namespace selvage
