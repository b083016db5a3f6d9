#include "taskgraph/planning/touches.hpp"

namespace selvage {
namespace {

void add_task_touches(const Node& node, int side, const Compilation& context,
                      std::vector<Touch>& touches) {
  for (const Use& use : context.phase.tasks[node.task].uses) {
    if (!context.program.is_on_blocks(use)) continue;
    const Variable& variable = context.program.variables[use.variable];
    for (const auto& [own_block, box] : node.pieces) {
      const auto [slot, block] = context.program.place_of(use, context.layout, own_block, side);
      if (variable.kind == VariableKind::line) {
        const Box line = context.program.slots[slot].stored_around(context.layout[block].cells);
        touches.push_back({slot, block, line, use.writes()});
        continue;
      }
      if (node.staging == Node::Staging::none && context.local.group_of(block)) {
        touches.push_back({slot, block, box, use.writes()});  // Only the group matters.
        continue;
      }
      if (use.mode != Mode::computes) {
        for (const Box& arm : reach_of(use.map(box), use.reach))
          touches.push_back({slot, block, arm, false});
      }
      if (use.writes()) touches.push_back({slot, block, box, true});
    }
  }
}

}  // namespace

std::vector<Touch> touches_of(const Node& node, int side, const Compilation& context) {
  std::vector<Touch> touches;
  touches.reserve(2 * node.transfers.size() + 4 * node.pieces.size());
  if (node.kind == Node::Kind::task) add_task_touches(node, side, context, touches);
  for (Touch& touch : touches) {
    if (node.staging == Node::Staging::none || touch.writes) continue;
    touch.box = subarray_box(node, touch.slot, side, context);
  }
  for (const Transfer& transfer : node.transfers) {
    if (transfer.from_block >= 0) {
      touches.push_back(
          {transfer.from_slot(context.program, side), transfer.from_block, transfer.source, false});
    }
    if (transfer.to_block >= 0) {
      touches.push_back({transfer.to_slot(context.program, side), transfer.to_block,
                         transfer.source.shifted(-transfer.shift), true});
    }
  }
  return touches;
}

Box subarray_box(const Node& node, int slot, int side, const Compilation& context) {
  std::vector<Touch> touches;
  add_task_touches(node, side, context, touches);
  Box around;
  for (const Touch& touch : touches) {
    if (touch.slot != slot) continue;
    // At a coarse-fine interface, a halo is that of the level's other tasks, and wider than is
    // read.
    const Box stored =
        context.program.slots[slot].stored_around(context.layout[touch.block].stored_cells());
    around = bounds(around, touch.box & stored);
  }
  return around;
}

}  // namespace selvage
