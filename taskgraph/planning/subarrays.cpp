#include <algorithm>

#include "taskgraph/planning/touches.hpp"

namespace selvage {
namespace {

class SubarrayIndex {
 public:
  SubarrayIndex(Plan& plan, const Compilation& context) : plan_(plan), context_(context) {}

  void list_accesses(Node& node, int side, int moment) {
    std::vector<StagedAccess>& accesses = node.accesses[side];
    for (const Use& use : context_.phase.tasks[node.task].uses) {
      if (!context_.program.is_on_blocks(use)) continue;
      const auto [slot, block, shift] =
          context_.program.place_of(use, context_.layout, node.pieces.front(), side);
      const int subarray = number_of({slot, block, subarray_box(node, slot, side, context_)});
      auto item = std::find_if(accesses.begin(), accesses.end(),
                               [&](const StagedAccess& each) { return each.subarray == subarray; });
      if (item == accesses.end()) item = accesses.insert(item, {subarray});
      item->fetched = item->fetched || use.mode != Mode::computes;
      item->stored = item->stored || use.writes();
    }
    for (StagedAccess& item : accesses) {
      Subarray& subarray = plan_.subarrays[item.subarray];
      if (item.fetched) subarray.reads.push_back(moment);
      item.stays_valid = is_whole_after(node, item) && !gets_ghosts(node, side, subarray);
    }
  }

  void list_invalidated(Node& node, int side, int moment) {
    std::vector<int>& invalidated = node.invalidated[side];
    for (const Touch& touch : touches_of(node, side, context_)) {
      if (!touch.writes) continue;
      context_.local.lattice_of(touch.block).split(touch.box, [&](int piece, const Box& part) {
        for (const int index : by_piece_[{touch.slot, touch.block, piece}]) {
          Subarray& subarray = plan_.subarrays[index];
          const bool is_listed = !subarray.writes.empty() && subarray.writes.back() == moment;
          if (is_listed || !subarray.box.overlaps(part)) continue;
          subarray.writes.push_back(moment);
          invalidated.push_back(index);
        }
      });
    }
  }

 private:
  int number_of(const Subarray& subarray) {
    const auto& [lo, hi] = subarray.box;
    const auto [entry, is_new] = numbers_.try_emplace(
        {subarray.slot, subarray.block, lo[0], lo[1], lo[2], hi[0], hi[1], hi[2]},
        static_cast<int>(plan_.subarrays.size()));
    const int number = entry->second;
    if (!is_new) return number;
    plan_.subarrays.push_back(subarray);
    context_.local.lattice_of(subarray.block).split(subarray.box, [&](int piece, const Box&) {
      by_piece_[{subarray.slot, subarray.block, piece}].push_back(number);
    });
    return number;
  }

  bool is_whole_after(const Node& node, const StagedAccess& item) const {
    std::int64_t points = 0;
    for (const Piece& piece : node.pieces) points += piece.box.volume();
    return item.fetched || points == plan_.subarrays[item.subarray].box.volume();
  }

  /// The node's transfers run on the original, so the copy misses what they write.
  bool gets_ghosts(const Node& node, int side, const Subarray& subarray) const {
    const auto reaches_it = [&](const Transfer& each) {
      return each.to_block == subarray.block &&
             each.source.shifted(-each.shift).overlaps(subarray.box);
    };
    return std::ranges::any_of(node.transfers, [&](const FieldTransfers& field) {
      return field.to_slot(context_.program, side) == subarray.slot &&
             std::ranges::any_of(field.list, reaches_it);
    });
  }

  Plan& plan_;
  const Compilation& context_;
  std::map<std::array<int, 8>, int> numbers_;
  std::map<std::array<int, 3>, std::vector<int>> by_piece_;  // by slot, block and piece
};

}  // namespace

void list_subarrays(Plan& plan, const Compilation& context) {
  SubarrayIndex index_of_subarrays(plan, context);
  const int count = static_cast<int>(plan.nodes.size());
  for (int moment = 0; moment < 2 * count; ++moment) {
    Node& node = plan.nodes[moment % count];
    if (node.staging != Node::Staging::none)
      index_of_subarrays.list_accesses(node, moment / count, moment);
  }
  for (int moment = 0; moment < 2 * count && !plan.subarrays.empty(); ++moment) {
    index_of_subarrays.list_invalidated(plan.nodes[moment % count], moment / count, moment);
  }
}

}  // namespace selvage
