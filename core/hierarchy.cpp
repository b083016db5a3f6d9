#include "hierarchy.hpp"

namespace selvage {

Box LevelMap::operator()(const Box& points) const {
  if (points.empty()) return {};
  const Int3 on_edges = stagger(centring);
  // In the corners of cells, where a node or a face has no extent.
  Int3 first = coarse_index(points.lo, coarser_by);
  Int3 last = -coarse_index(on_edges - points.hi, coarser_by);
  for (int axis = 0; axis < 3; ++axis) {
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

std::optional<int> Hierarchy::find(int level, Int3 ratio) const {
  for (int known = 1; known < size(); ++known) {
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
  coarse_.push_back({level, ratio, std::move(origins), {grid, std::move(boxes)}});
  return size() - 1;
}

LevelMap Hierarchy::map(int from, int to, Centring centring) const {
  if (to > from) return {.coarser_by = ratio_of(to), .centring = centring};
  if (to < from) return {.finer_by = ratio_of(from), .centring = centring};
  return {.centring = centring};
}

Box Hierarchy::counterpart(int from, int grid_box, int to) const {
  if (to < from) return (*this)[to].boxes()[origin_of(from, grid_box)].cells;
  return map(from, to)((*this)[from].boxes()[grid_box].cells);
}

}  // namespace selvage
