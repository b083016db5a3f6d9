#include "core/grid/hierarchy.hpp"

#include <bit>

namespace selvage {

Box LevelMap::operator()(const Box& points) const {
  if (points.empty()) return {};
  const Int3 on_edges = stagger(centring);
  // In the corners of cells, where a node or a face has no extent.
  Int3 first = points.lo;
  Int3 last = points.hi - on_edges;
  for (int axis = 0; axis < 3; ++axis) {
    const auto ratio = static_cast<unsigned>(coarser_by[axis]);
    if (std::has_single_bit(ratio)) {  // Regrids would spend much of their time dividing.
      first[axis] >>= std::countr_zero(ratio);
      last[axis] = -(-last[axis] >> std::countr_zero(ratio));
    } else {
      first[axis] = coarse_index(first, coarser_by)[axis];
      last[axis] = -coarse_index(-last, coarser_by)[axis];
    }
    first[axis] *= finer_by[axis];
    last[axis] *= finer_by[axis];
  }
  return {first, last + on_edges};
}

BoxSet LevelMap::operator()(const BoxSet& points) const {
  if (finer_by == coarser_by) return points;
  BoxSet seen;
  for (const Box& box : points) seen |= (*this)(box);
  return seen;
}

Hierarchy::Hierarchy(const Level& base, RefinementRules rules)
    : base_(&base), rules_(std::move(rules)) {
  const bool has_gaps = base.cells().volume() != base.grid().cells.volume();
  std::vector<GridBox> boxes = has_gaps ? base.boxes() : std::vector<GridBox>{{base.grid().cells}};
  for (const RefinementRules::FinerLevel& finer : rules_.finer) {
    for (GridBox& box : boxes) box = {LevelMap{.finer_by = finer.ratio}(box.cells)};
    made_.push_back({size() - 1, finer.ratio, {}, {finer.grid, boxes}});
  }
}

int Hierarchy::substeps(int level) const {
  if (level == 0 || is_coarsened(level) || rules_.lock_step) return 1;
  return substeps(level - 1) * steps_for(ratio_of(level));
}

bool Hierarchy::covers_domain(int level) const {
  if (level == 0 || is_coarsened(level)) return true;
  std::int64_t cells = 0;
  for (const GridBox& box : rules_.finer[level - 1].boxes) cells += box.cells.volume();
  return cells == (*this)[level].cells().volume();
}

Int3 Hierarchy::ratio_between(int coarse, int fine) const {
  Int3 ratio = Int3::filled(1);
  for (int level = coarse + 1; level <= fine; ++level) {
    for (int axis = 0; axis < 3; ++axis) ratio[axis] *= ratio_of(level)[axis];
  }
  return ratio;
}

std::optional<int> Hierarchy::find(int level, Int3 ratio) const {
  for (int coarser = level - 1; !is_coarsened(level) && coarser >= 0; --coarser) {
    if (ratio_between(coarser, level) == ratio) return coarser;
  }
  for (int known = rules_.levels(); known < size(); ++known) {
    if (finer_than(known) == level && ratio_of(known) == ratio) return known;
  }
  return std::nullopt;
}

int Hierarchy::coarsen(int level, Int3 ratio) {
  if (const std::optional<int> known = find(level, ratio)) return *known;
  const Level& finer = (*this)[level];
  Grid grid = finer.grid();
  grid.extra_cells = {};
  for (int axis = 0; axis < 3; ++axis) grid.spacing[axis] *= ratio[axis];

  std::vector<GridBox> boxes;
  std::vector<int> origins;
  BoxSet taken;
  for (int origin = 0; origin < std::ssize(finer.boxes()); ++origin) {
    const Box covering = LevelMap{.coarser_by = ratio}(finer.boxes()[origin].cells);
    for (const Box& cells : (covering - taken).coalesce()) {
      boxes.push_back({cells});
      origins.push_back(origin);
    }
    taken |= covering;
  }
  made_.push_back({level, ratio, std::move(origins), {grid, std::move(boxes)}});
  return size() - 1;
}

LevelMap Hierarchy::map(int from, int to, Centring centring) const {
  if (!is_coarsened(std::max(from, to)))
    return {ratio_between(from, to), ratio_between(to, from), centring};
  if (to > from) return {.coarser_by = ratio_of(to), .centring = centring};
  if (to < from) return {.finer_by = ratio_of(from), .centring = centring};
  return {.centring = centring};
}

Box Hierarchy::counterpart(int from, int grid_box, int to) const {
  if (to != from && !is_coarsened(std::max(from, to))) {
    const Level& other = (*this)[to];  // Only in a domain with gaps do all have the same boxes.
    const bool is_alike = other.boxes().size() == (*this)[from].boxes().size();
    return is_alike ? other.boxes()[grid_box].cells : other.grid().cells;
  }
  if (to < from) return (*this)[to].boxes()[origin_of(from, grid_box)].cells;
  return map(from, to)((*this)[from].boxes()[grid_box].cells);
}

}  // namespace selvage
