#include <algorithm>

#include "taskgraph/planning/touches.hpp"

namespace selvage {
namespace {

class Catalogue {
 public:
  Catalogue(Plan& plan, const Compilation& context) : plan_(plan), context_(context) {}

  void list_cargo(Node& node, int side, int moment) {
    std::vector<Cargo>& cargo = node.cargo[side];
    for (const Use& use : context_.phase.tasks[node.task].uses) {
      if (!context_.program.is_on_blocks(use)) continue;
      const auto [slot, block] =
          context_.program.place_of(use, context_.layout, node.pieces.front().block, side);
      const int excerpt = number_of({slot, block, excerpt_box(node, slot, side, context_)});
      auto item = std::find_if(cargo.begin(), cargo.end(),
                               [&](const Cargo& each) { return each.excerpt == excerpt; });
      if (item == cargo.end()) item = cargo.insert(item, {excerpt});
      item->fetched = item->fetched || use.mode != Mode::computes;
      item->stored = item->stored || use.writes();
    }
    for (Cargo& item : cargo) {
      Excerpt& excerpt = plan_.excerpts[item.excerpt];
      if (item.fetched) excerpt.reads.push_back(moment);
      item.stays_valid = is_whole_after(node, item) && !gets_ghosts(node, side, excerpt);
    }
  }

  void list_spoils(Node& node, int side, int moment) {
    std::vector<int>& spoils = node.spoils[side];
    for (const Touch& touch : touches_of(node, side, context_)) {
      if (!touch.writes) continue;
      context_.local.tilings().at(touch.block).split(touch.box, [&](int tile, const Box& part) {
        for (const int index : by_tile_[{touch.slot, touch.block, tile}]) {
          Excerpt& excerpt = plan_.excerpts[index];
          const bool is_listed = !excerpt.writes.empty() && excerpt.writes.back() == moment;
          if (is_listed || !excerpt.box.overlaps(part)) continue;
          excerpt.writes.push_back(moment);
          spoils.push_back(index);
        }
      });
    }
  }

 private:
  int number_of(const Excerpt& excerpt) {
    const auto& [lo, hi] = excerpt.box;
    const auto [entry, is_new] = numbers_.try_emplace(
        {excerpt.slot, excerpt.block, lo[0], lo[1], lo[2], hi[0], hi[1], hi[2]},
        static_cast<int>(plan_.excerpts.size()));
    const int number = entry->second;
    if (!is_new) return number;
    plan_.excerpts.push_back(excerpt);
    context_.local.tilings().at(excerpt.block).split(excerpt.box, [&](int tile, const Box&) {
      by_tile_[{excerpt.slot, excerpt.block, tile}].push_back(number);
    });
    return number;
  }

  bool is_whole_after(const Node& node, const Cargo& item) const {
    std::int64_t points = 0;
    for (const Piece& piece : node.pieces) points += piece.box.volume();
    return item.fetched || points == plan_.excerpts[item.excerpt].box.volume();
  }

  /// The node's transfers run on the original, so the copy misses what they write.
  bool gets_ghosts(const Node& node, int side, const Excerpt& excerpt) const {
    return std::any_of(node.transfers.begin(), node.transfers.end(), [&](const Transfer& each) {
      return each.to_slot(context_.program, side) == excerpt.slot &&
             each.to_block == excerpt.block &&
             each.source.shifted(-each.shift).overlaps(excerpt.box);
    });
  }

  Plan& plan_;
  const Compilation& context_;
  std::map<std::array<int, 8>, int> numbers_;
  std::map<std::array<int, 3>, std::vector<int>> by_tile_;  // by slot, block and tile
};

}  // namespace

void list_excerpts(Plan& plan, const Compilation& context) {
  Catalogue catalogue(plan, context);
  const int count = static_cast<int>(plan.nodes.size());
  for (int moment = 0; moment < 2 * count; ++moment) {
    Node& node = plan.nodes[moment % count];
    if (node.visit != Node::Visit::none) catalogue.list_cargo(node, moment / count, moment);
  }
  for (int moment = 0; moment < 2 * count && !plan.excerpts.empty(); ++moment) {
    catalogue.list_spoils(plan.nodes[moment % count], moment / count, moment);
  }
}

}  // namespace selvage
