#include "scheduler/particles/router.hpp"

#include <algorithm>

namespace selvage::particles {

Router::Router(const Program& program, const ParticleSet& set, const Layout& layout, int rank)
    : program_(&program),
      set_(&set),
      layout_(&layout),
      rank_(rank),
      format_(program, set),
      last_owners_(program.levels->input_levels(), -1) {
  for (int level = 0; level < program.levels->input_levels(); ++level)
    locators_.emplace_back(*program.levels, level);
  const Slot& bins = program.slots[program.variables[set.bins].slot];
  margin_ = largest(bins.below, bins.above);
}

const Box& Router::cells_seen(int block) {
  const auto [entry, is_new] = seen_.try_emplace(block);
  if (is_new) entry->second = program_->cells_seen(*set_, *layout_, block);
  return entry->second;
}

std::vector<Viewer> Router::viewers_of(const Box& cells, int level) {
  std::vector<Viewer> viewers;
  const Level& its = layout_->level(level);
  for (const Int3 shift : its.periodic_shifts(cells, its.grid().cells.grown(margin_))) {
    for (const int other : layout_->within(cells.shifted(shift).grown(margin_), level)) {
      const Box& seen = cells_seen(other);
      if (seen.overlaps(cells.shifted(shift)))
        viewers.push_back({other, (*layout_)[other].cells, seen, shift});
    }
  }
  return viewers;
}

const std::vector<Viewer>& Router::viewers_of(int block) {
  const auto [entry, is_new] = viewers_.try_emplace(block);
  if (is_new) entry->second = viewers_of((*layout_)[block].cells, (*layout_)[block].level);
  return entry->second;
}

Box Router::unseen_cells(int block) {
  if (set_->has_ghosts && locators_.size() > 1) return {};  // The other levels see them all.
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

Neighbourhood Router::neighbourhood_of(int block) {
  Neighbourhood near;
  if (locators_.size() > 1) return near;
  const Level& level = layout_->level();
  for (const Box& box :
       level.images((*layout_)[block].cells.grown(Int3::filled(1)), level.grid().cells) &
           level.cells()) {
    near.cells.push_back(box);
    std::ranges::copy(viewers_of(box, 0), std::back_inserter(near.viewers));
  }
  const auto key = [](const Viewer& viewer) {
    return std::array{viewer.block, viewer.shift[0], viewer.shift[1], viewer.shift[2]};
  };
  std::ranges::sort(near.viewers, {}, key);
  near.viewers.erase(std::ranges::unique(near.viewers, {}, key).begin(), near.viewers.end());
  return near;
}

std::optional<int> Router::owner_of(const Vec3& position) {
  if (!locators_.front().holds(position)) return std::nullopt;
  for (int level = static_cast<int>(locators_.size()) - 1; level >= 0; --level) {
    const Int3 cell = locators_[level].cell_of(position);
    int& last = last_owners_[level];
    if (last >= 0 && (*layout_)[last].cells.contains(cell)) return last;
    const std::vector<int> found = layout_->within({cell, cell + Int3::filled(1)}, level);
    if (!found.empty()) return last = found.front();
  }
  return std::nullopt;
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
  locators_.front().wrap(position);
  const std::optional<int> owner = owner_of(position);
  if (!owner) {
    ++outbox.outside;
    return;
  }
  const bool has_stayed = fate >= 0;
  const int own_level = (*layout_)[*owner].level;
  const Int3 cell = locators_[own_level].cell_of(position);
  for (const Viewer& viewer : viewers_of(*owner)) {
    const bool is_owner = viewer.owns(cell);
    if (!viewer.seen.contains(cell + viewer.shift) || (is_owner && has_stayed)) continue;
    add_copy(row, position, cell, viewer, is_owner, outbox);
  }
  for (int level = 0; set_->has_ghosts && level < std::ssize(locators_); ++level) {
    if (level == own_level) continue;
    const Int3 its = locators_[level].cell_of(position);
    for (const Viewer& viewer : viewers_of({its, its + Int3::filled(1)}, level))
      add_copy(row, position, its, viewer, false, outbox);
  }
}

void Router::add_copy(const RowWord* row, const Vec3& position, Int3 cell, const Viewer& viewer,
                      bool is_owner, Outbox& outbox) const {
  const Block& taker = (*layout_)[viewer.block];
  Rows& rows =
      taker.owner == rank_ ? outbox.for_blocks[viewer.block] : outbox.for_ranks[taker.owner];
  address_row(&*rows.insert(rows.end(), row, row + format_.words()), position, cell, viewer,
              is_owner, layout_->level(taker.level).grid().spacing);
}

}  // namespace selvage::particles
