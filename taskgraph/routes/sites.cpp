#include "taskgraph/routes/sites.hpp"

namespace selvage {
namespace {

/// The layer of cells beyond one face of `cells`, brought into the domain if that is periodic.
struct Beyond {
  Box cells;
  Int3 shift;  ///< From the layer within.
};

Beyond beyond(const Box& cells, Face face, const Grid& grid) {
  const int axis = axis_of(face);
  const Box layer = layer_at(cells, face);
  Int3 shift = outward(face);
  if (grid.periodic[axis] == 1 && !grid.cells.contains(layer.shifted(shift))) {
    shift -= outward(face) * grid.cells.extent()[axis];
  }
  return {layer.shifted(shift) & grid.cells, shift};
}

}  // namespace

BoxSet points_with_margin(const GhostNeed::Reader& site, const Layout& layout, int block) {
  if (site.reach == Halo{}) return layout.points_of(*site.points, block, site.region);
  const Box around = layout[block].cells.grown(site.reach.below, site.reach.above);
  if (site.spans_walls) return around;
  return site.points->level().images(site.region, around);
}

BoxSet fresh_points(const Points& points, const Layout& layout, int block) {
  if (!layout.follows_another()) return {};
  const Block& own = layout[block];
  const Level& level = layout.level(own.level);
  const Int3 overhang = stagger(points.centring());
  const Box around = own.cells.grown(overhang);
  BoxSet fresh = layout.points_of(points, block);
  for (const Int3 shift : level.periodic_shifts(level.grid().cells, around)) {
    for (const Box& former : layout.former_within(around.shifted(-shift), own.level)) {
      fresh -= former.grown({}, overhang).shifted(shift);
      if (points.extra() != Int3{}) fresh -= points.owned_by(0, former);
    }
  }
  return std::move(fresh).coalesce();
}

BoxSet border_of(const Block& block, Face face, const Layout& layout, const Hierarchy& levels) {
  const Beyond next = beyond(block.cells, face, layout.level(block.level).grid());
  if (next.cells.empty()) return {};
  BoxSet open = next.cells;
  for (const int other : layout.by_place(layout.within(next.cells, block.level)))
    open -= layout[other].cells;
  const LevelMap coarsened = levels.map(block.level, block.level - 1);
  std::vector<Box> boxes;
  for (const Box& box : open.coalesce()) boxes.push_back(coarsened(box.shifted(-next.shift)));
  return BoxSet::of_disjoint(std::move(boxes));
}

std::vector<Piece> covered_cells(const Layout& layout, int block, const Hierarchy& levels) {
  const Block& own = layout[block];
  const int finer = own.level + 1;
  const LevelMap coarsened = levels.map(finer, own.level);
  std::vector<Piece> pieces;
  for (const int other :
       layout.by_place(layout.within(levels.map(own.level, finer)(own.cells), finer))) {
    pieces.push_back({block, coarsened(layout[other].cells) & own.cells, other});
  }
  return pieces;
}

std::vector<Piece> covered_points(const Variable& buffer, const Layout& layout, int block) {
  std::vector<Piece> pieces;
  for (const Box& owned : layout.points_of(*buffer.points, block)) {
    for (const Holding& fine : holdings_of(owned, buffer, layout))
      pieces.push_back({block, fine.points.shifted(-fine.shift), fine.block, fine.shift});
  }
  return pieces;
}

std::vector<Piece> abutting_cells(const Layout& layout, int block, Face face,
                                  const Hierarchy& levels,
                                  const std::function<std::vector<Piece>(int)>& border) {
  const Block& own = layout[block];
  const int finer = own.level + 1;
  const Box behind = levels.map(own.level, finer)(own.cells.shifted(-outward(face)));
  std::vector<Piece> pieces;
  for (const int other : layout.by_place(layout.near(behind, finer))) {
    for (const Piece& edge : border(other)) {
      const auto [cells, shift] = beyond(edge.box, face, layout.level(own.level).grid());
      if (cells.overlaps(own.cells))
        pieces.push_back({block, cells & own.cells, other, outward(face) - shift});
    }
  }
  return pieces;
}

}  // namespace selvage
