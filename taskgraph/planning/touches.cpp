#include "taskgraph/planning/touches.hpp"

namespace selvage {
namespace {

void add_task_touches(const Node& node, int side, const Compilation& context,
                      std::vector<Touch>& touches) {
  for (const Use& use : context.phase.tasks[node.task].uses)
    add_touches(node, use, side, context, touches);
}

}  // namespace

void add_touches(const Node& node, const Use& use, int side, const Compilation& context,
                 std::vector<Touch>& touches) {
  if (!context.program.is_on_blocks(use)) return;
  const Variable& variable = context.program.variables[use.variable];
  for (const Piece& piece : node.pieces) {
    const auto [slot, block, shift] = context.program.place_of(use, context.layout, piece, side);
    if (variable.kind == VariableKind::line) {
      const Box line = context.program.slots[slot].stored_around(context.layout[block].cells);
      touches.push_back({slot, block, line, use.writes()});
      continue;
    }
    if (node.staging == Node::Staging::none && context.local.group_of(block)) {
      touches.push_back({slot, block, piece.box, use.writes()});  // Only the group matters.
      continue;
    }
    if (use.mode != Mode::computes) {
      for (const Box& arm : reach_of(use.map(piece.box).shifted(shift), use.reach))
        touches.push_back({slot, block, arm, false});
    }
    if (use.writes()) touches.push_back({slot, block, piece.box, true});
  }
}

void add_touches(const FieldTransfers& transfers, int side, const Compilation& context,
                 std::vector<Touch>& touches) {
  const int from = transfers.from_slot(context.program, side);
  const int to = transfers.to_slot(context.program, side);
  for (const Transfer& each : transfers.list) {
    if (each.from_block >= 0) touches.push_back({from, each.from_block, each.source, false});
    if (each.to_block >= 0)
      touches.push_back({to, each.to_block, each.source.shifted(-each.shift), true});
  }
}

std::vector<Touch> touches_of(const Node& node, int side, const Compilation& context) {
  std::vector<Touch> touches;
  if (node.kind == Node::Kind::task) add_task_touches(node, side, context, touches);
  for (Touch& touch : touches) {
    if (node.staging == Node::Staging::none || touch.writes) continue;
    touch.box = subarray_box(node, touch.slot, side, context);
  }
  for (const FieldTransfers& transfers : node.transfers)
    add_touches(transfers, side, context, touches);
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
