#include "scheduler/particles/router.hpp"

#include <algorithm>

namespace selvage::particles {

Router::Router(const Program& program, const ParticleSet& set, const Layout& layout, int rank)
    : program_(&program),
      set_(&set),
      layout_(&layout),
      rank_(rank),
      format_(program, set),
      locator_(layout.level().grid()) {}

const std::vector<Router::Viewer>& Router::viewers_of(int block) {
  const auto [entry, is_new] = viewers_.try_emplace(block);
  if (!is_new) return entry->second;
  const Slot& bins = program_->slots[program_->variables[set_->bins].slot];
  const Int3 margin = largest(bins.below, bins.above);
  const Level& level = layout_->level();
  const Box& cells = (*layout_)[block].cells;
  for (const Int3 shift : level.periodic_shifts(cells, level.grid().cells.grown(margin))) {
    for (const int other : layout_->within(cells.shifted(shift).grown(margin))) {
      const Box seen = program_->cells_seen(*set_, (*layout_)[other]);
      if (seen.overlaps(cells.shifted(shift))) entry->second.push_back({other, seen, shift});
    }
  }
  return entry->second;
}

Box Router::unseen_cells(int block) {
  Box unseen = (*layout_)[block].cells;
  std::vector<Box> shown;
  for (const Viewer& viewer : viewers_of(block)) {
    if (viewer.block == block && viewer.shift == Int3{}) continue;
    shown.push_back(viewer.seen.shifted(-viewer.shift) & unseen);
  }
  // With the faces gone, the edges and corners cut nothing more.
  std::stable_sort(shown.begin(), shown.end(),
                   [](const Box& a, const Box& b) { return a.volume() > b.volume(); });
  for (const Box& hole : shown) unseen = beside(unseen, hole);
  return unseen;
}

std::optional<int> Router::owner_of(Int3 cell) {
  if ((*layout_)[last_owner_].cells.contains(cell)) return last_owner_;
  const std::vector<int> found = layout_->within({cell, cell + Int3::filled(1)});
  if (found.empty()) return std::nullopt;
  return last_owner_ = found.front();
}

void Router::route(std::span<const RowWord> rows, Outbox& outbox) {
  for (std::size_t first = 0; first < rows.size(); first += format_.words()) {
    route_one(&rows[first], outbox);
  }
}

void Router::route_one(const RowWord* row, Outbox& outbox) {
  const int fate = load_from<Address>(row).fate;
  auto position = load_from<Vec3>(row + RowFormat::position_word);
  if (fate == detail::fate_failed || !std::isfinite(dot(position - position, position))) {
    const auto id = load_from<std::int64_t>(row + RowFormat::id_word);
    if (!outbox.error || id < outbox.error->id) {
      outbox.error = {id, position, fate == detail::fate_failed};
    }
    return;
  }
  locator_.wrap(position);
  const bool is_inside = locator_.holds(position);
  const Int3 cell = is_inside ? locator_.cell_of(position) : Int3{};
  const std::optional<int> owner = is_inside ? owner_of(cell) : std::nullopt;
  if (!owner) {
    ++outbox.outside;
    return;
  }
  const bool has_stayed = fate >= 0;
  for (const auto& [block, seen, shift] : viewers_of(*owner)) {
    const bool is_owner = block == *owner && shift == Int3{};
    if (!seen.contains(cell + shift) || (is_owner && has_stayed)) continue;
    const int rank = (*layout_)[block].owner;
    Rows& rows = rank == rank_ ? outbox.for_blocks[block] : outbox.for_ranks[rank];
    RowWord* copy = &*rows.insert(rows.end(), row, row + format_.words());
    const int number = number_in(seen, cell + shift);
    store_in(copy, Address{block, is_owner ? number : ~number});
    Vec3 image = position;
    for (int axis = 0; axis < 3; ++axis) {
      if (shift[axis] != 0) image[axis] += shift[axis] * layout_->level().grid().spacing[axis];
    }
    store_in(copy + RowFormat::position_word, image);
  }
}

}  // namespace selvage::particles
