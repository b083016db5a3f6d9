#include "taskgraph/planning/footprints.hpp"

#include <tuple>

namespace selvage {
namespace {

auto array_of(const PieceTouch& touch) {
  return std::tuple(touch.writes, touch.slot, touch.block, touch.piece);
}

/// Leaves one box for the reads of each piece, and after all those one for its writes.
void merge(std::vector<PieceTouch>& parts) {
  std::ranges::sort(parts, {}, array_of);
  std::size_t kept = 0;
  for (const PieceTouch& part : parts) {
    if (kept > 0 && array_of(parts[kept - 1]) == array_of(part)) {
      parts[kept - 1].box = bounds(parts[kept - 1].box, part.box);
    } else {
      parts[kept++] = part;
    }
  }
  parts.resize(kept);
}

}  // namespace

void Footprints::split(std::vector<PieceTouch>& parts) const {
  // A transfer's read and write take turns, so a group's last touch may be two back.
  const auto is_known = [&](const PieceTouch& part) {
    return std::any_of(parts.end() - std::min<std::ptrdiff_t>(std::ssize(parts), 2), parts.end(),
                       [&](const PieceTouch& other) { return array_of(other) == array_of(part); });
  };
  for (const Touch& touch : touches_) {
    if (const std::optional<int> group = context_.local.group_of(touch.block)) {
      const PieceTouch point{{touch.slot, *group, {{}, Int3::filled(1)}, touch.writes}, 0};
      if (!is_known(point)) parts.push_back(point);
      continue;
    }
    context_.local.lattice_of(touch.block).split(touch.box, [&](int piece, const Box& part) {
      parts.push_back({{touch.slot, touch.block, part, touch.writes}, piece});
    });
  }
}

/// What is kept names the field's slot 0, and its window 1.
template <class Add>
void Footprints::add_merged(const Key& key, int slot, int window, const Add& add) {
  const auto [entry, is_new] = merged_.try_emplace(key);
  if (is_new) {
    touches_.clear();
    add();
    for (Touch& touch : touches_) touch.slot = touch.slot == window ? 1 : 0;
    split(entry->second);
    merge(entry->second);
  }
  for (const PieceTouch& part : entry->second)
    result_.emplace_back(part).slot = part.slot == 1 ? window : slot;
}

const std::vector<PieceTouch>& Footprints::of(const Node& node, int side) {
  const Program& program = context_.program;
  result_.clear();
  if (!merges_ || node.staging != Node::Staging::none) {
    touches_ = touches_of(node, side, context_);
    split(result_);
    return result_;
  }
  if (node.kind == Node::Kind::task) {
    for (const Use& use : context_.phase.tasks[node.task].uses) {
      if (!program.is_on_blocks(use)) continue;
      const Variable& variable = program.variables[use.variable];
      const auto& [below, above, corners] = use.reach;
      const auto& [finer, coarser, centring] = use.map;
      // The boxes in a window, or in a line, depend on its slot.
      const int own_slot = variable.kind == VariableKind::line ? variable.slot : use.window;
      const Key key{node.pieces.id(),
                    own_slot,
                    static_cast<int>(use.mode),
                    corners ? 1 : 0,
                    below[0],
                    below[1],
                    below[2],
                    above[0],
                    above[1],
                    above[2],
                    finer[0],
                    finer[1],
                    finer[2],
                    coarser[0],
                    coarser[1],
                    coarser[2],
                    static_cast<int>(centring)};
      add_merged(key, variable.slot_at(side, use.old), use.window,
                 [&] { add_touches(node, use, side, context_, touches_); });
    }
  }
  for (const FieldTransfers& transfers : node.transfers) {
    add_merged({transfers.list.id()}, transfers.from_slot(program, side), transfers.window,
               [&] { add_touches(transfers, side, context_, touches_); });
  }
  return result_;
}

}  // namespace selvage
