#include "taskgraph/routes/route_cache.hpp"

namespace selvage {
namespace {

/// One larger copy is cheaper than many small ones, up to this many times the cells.
constexpr int worth_of_one_box = 4;

/// The layer of cells beyond one face of `cells`, brought into the domain if that is periodic.
struct Beyond {
  Box cells;
  Int3 shift;  ///< From the layer within.
};

Beyond beyond(const Box& cells, Face face, const Grid& grid) {
  const int axis = axis_of(face);
  const int within = is_high(face) ? cells.hi[axis] - 1 : cells.lo[axis];
  const Box layer = cells.sliced(axis, within, within + 1);
  Int3 shift = outward(face);
  if (grid.periodic[axis] == 1 && !grid.cells.contains(layer.shifted(shift))) {
    shift -= outward(face) * grid.cells.extent()[axis];
  }
  return {layer.shifted(shift) & grid.cells, shift};
}

}  // namespace

RouteCache::Reader RouteCache::site_of(const std::shared_ptr<const Points>& points,
                                       const BoxSet& region, const CoarseFineInterface& interface) {
  if (interface.kind == CoarseFineInterface::Kind::ghosts ||
      interface.kind == CoarseFineInterface::Kind::fresh)
    return {points, region, {}, {}, interface};
  return {nullptr, {}, {}, {}, interface};
}

void RouteCache::prepare(const Phase& phase, int block) {
  const int level = layout_[block].level;
  for (const Task& task : phase.tasks) {
    if (task.level == level && task.is_at_interface()) points_at(task, block);
  }
  for (const Exchange& exchange : phase.exchanges) {
    for (const GhostNeed& need : exchange.needs) {
      const bool is_for_it = need.window < 0 ? program_.variables[need.variable].level == level
                                             : program_.slots[need.window].level == level &&
                                                   !program_.holder_of(need.window, layout_, block);
      if (is_for_it) routes_into(block, need);
    }
  }
}

void RouteCache::merge(RouteCache& other) {
  for (auto& entry : other.routes_) entry_for(entry.question).by_block.merge(entry.by_block);
  for (auto& entry : other.points_) entry_for(entry.question).by_block.merge(entry.by_block);
}

auto RouteCache::entry_for(const GhostNeed& need) -> Entry<GhostNeed, std::vector<Route>>& {
  const int substep_buffer_of = program_.variables[need.variable].substep_buffer_of;
  const int variable = substep_buffer_of < 0 ? need.variable : substep_buffer_of;
  auto page = std::find_if(routes_.begin(), routes_.end(), [&](const auto& known) {
    return known.question.variable == variable &&
           (known.question.window < 0) == (need.window < 0) &&
           known.question.readers == need.readers;
  });
  if (page == routes_.end()) {
    const GhostNeed question{variable, need.readers, 0, need.window};
    page = routes_.insert(page, {question});
  }
  return *page;
}

const std::vector<Route>& RouteCache::routes_into(int block, const GhostNeed& need) {
  auto& [question, answers] = entry_for(need);
  if (const auto known = answers.find(block); known != answers.end()) return known->second;

  const int variable = question.variable;
  BoxSet wanted;
  for (const Reader& reader : need.readers) wanted |= wanted_by(reader, block);
  if (need.window < 0) wanted -= program_.variables[variable].owned_by(layout_, block);
  if (!program_.variables[variable].coarsening)
    wanted.coalesce();  // A coarsened buffer's boxes are many.
  return answers[block] = routes_to(wanted, block, layout_, program_, variable);
}

BoxSet RouteCache::wanted_by(const Reader& reader, int block) {
  if (reader.interface.kind == CoarseFineInterface::Kind::none) {
    return read_by(reader, layout_, block, layout_[block].cells);
  }
  const BoxSet& points = points_at(site_of(reader.points, reader.region, reader.interface), block);
  if (reader.interface.kind == CoarseFineInterface::Kind::covered) return points;
  if (reader.interface.kind == CoarseFineInterface::Kind::abutting)
    return points.shifted(-outward(reader.interface.face));
  const auto seen_from = [&](const Box& box) {
    return reader.map(box).grown(reader.reach.below, reader.reach.above);
  };
  std::int64_t cells = 0;
  for (const Box& box : points) cells += seen_from(box).volume();
  if (cells == 0) return {};
  const Box around = seen_from(points.bounds());
  if (around.volume() <= worth_of_one_box * cells) return around;
  return reach_of(reader.map(points), reader.reach);
}

auto RouteCache::entry_for(const Reader& site) -> Entry<Reader, BoxSet>& {
  auto page = std::find_if(points_.begin(), points_.end(), [&](const auto& known) {
    return known.question.interface == site.interface && known.question == site;
  });
  if (page == points_.end()) page = points_.insert(page, {site});
  return *page;
}

const BoxSet& RouteCache::points_at(const Reader& site, int block) {
  auto& answers = entry_for(site).by_block;
  if (const auto known = answers.find(block); known != answers.end()) return known->second;
  BoxSet points = find_points(site, block);
  return answers[block] = std::move(points);
}

BoxSet RouteCache::find_points(const Reader& site, int block) {
  const Block& own = layout_[block];
  switch (site.interface.kind) {
    case CoarseFineInterface::Kind::ghosts:
      return coarse_fine_ghosts_of(site, block);
    case CoarseFineInterface::Kind::fresh:
      return fresh_in(site, block);
    case CoarseFineInterface::Kind::coarsened:
      if (site.interface.variable < 0)
        return program_.levels->map(own.level, own.level - 1)(own.cells);
      return program_.variables[site.interface.variable].owned_by(layout_, block);
    case CoarseFineInterface::Kind::border:
      return border_of(own, site.interface.face);
    case CoarseFineInterface::Kind::covered:
      if (site.interface.variable < 0) return covered_in(own);
      return covered_in(block, program_.variables[site.interface.variable]);
    case CoarseFineInterface::Kind::abutting:
      return abutting_in(own, site.interface.face);
    case CoarseFineInterface::Kind::none:
      break;
  }
  throw std::logic_error("the task is at no coarse-fine interface");
}

BoxSet RouteCache::coarse_fine_ghosts_of(const Reader& site, int block) {
  const GhostNeed need{site.interface.variable, {{site.points, site.region, site.interface.reach}}};
  BoxSet ghost_fill = wanted_by(need.readers.front(), block) -
                      program_.variables[need.variable].owned_by(layout_, block);
  const std::vector<Route>& routes = routes_into(block, need);
  std::int64_t filled = 0;
  for (const Route& route : routes) filled += route.ghosts.volume();
  if (filled == ghost_fill.volume()) return {};
  for (const Route& route : routes) ghost_fill -= route.ghosts;
  return ghost_fill.coalesce();
}

BoxSet RouteCache::fresh_in(const Reader& site, int block) const {
  if (!layout_.follows_another()) return {};
  const Block& own = layout_[block];
  const Level& level = layout_.level(own.level);
  const Int3 overhang = stagger(site.points->centring());
  const Box around = own.cells.grown(overhang);
  BoxSet fresh = layout_.points_of(*site.points, block);
  for (const Int3 shift : level.periodic_shifts(level.grid().cells, around)) {
    for (const Box& former : layout_.former_within(around.shifted(-shift), own.level)) {
      fresh -= former.grown({}, overhang).shifted(shift);
      if (site.points->extra() != Int3{}) fresh -= site.points->owned_by(0, former);
    }
  }
  return fresh.coalesce();
}

BoxSet RouteCache::border_of(const Block& block, Face face) const {
  const Beyond next = beyond(block.cells, face, layout_.level(block.level).grid());
  if (next.cells.empty()) return {};
  BoxSet open = next.cells;
  for (const int other : layout_.within(next.cells, block.level)) open -= layout_[other].cells;
  return program_.levels->map(block.level, block.level - 1)(open.coalesce().shifted(-next.shift));
}

BoxSet RouteCache::covered_in(const Block& block) const {
  const int finer = block.level + 1;
  const Hierarchy& levels = *program_.levels;
  const LevelMap coarsened = levels.map(finer, block.level);
  std::vector<Box> boxes;
  for (const int other : layout_.within(levels.map(block.level, finer)(block.cells), finer)) {
    boxes.push_back(coarsened(layout_[other].cells) & block.cells);
  }
  return BoxSet::of_disjoint(std::move(boxes));
}

BoxSet RouteCache::covered_in(int block, const Variable& buffer) const {
  std::vector<Box> boxes;
  for (const Box& owned : layout_.points_of(*buffer.points, block)) {
    for (const Holding& fine : holdings_of(owned, buffer, layout_))
      boxes.push_back(fine.points.shifted(-fine.shift));
  }
  return BoxSet::of_disjoint(std::move(boxes));
}

BoxSet RouteCache::abutting_in(const Block& block, Face face) {
  const int finer = block.level + 1;
  const Box behind = program_.levels->map(block.level, finer)(block.cells.shifted(-outward(face)));
  const Reader border = site_of(nullptr, {}, {CoarseFineInterface::Kind::border, face});
  std::vector<Box> boxes;
  for (const int other : layout_.near(behind, finer)) {
    for (const Box& box : points_at(border, other)) {
      boxes.push_back(beyond(box, face, layout_.level(block.level).grid()).cells & block.cells);
    }
  }
  return BoxSet::of_disjoint(std::move(boxes));
}

}  // namespace selvage
