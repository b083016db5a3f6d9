// The points on which a block runs a task, above all at a coarse-fine interface.
#pragma once

#include "taskgraph/routes/ghosts.hpp"

namespace selvage {

/// Its own points in the site's region, and those of a margin that is as wide as the site's reach.
BoxSet points_with_margin(const GhostNeed::Reader& site, const Layout& layout, int block);
/// Its points that the former layout lacked.
BoxSet fresh_points(const Points& points, const Layout& layout, int block);
/// The coarse cells under it, beyond whose `face` its level ends.
BoxSet border_of(const Block& block, Face face, const Layout& layout, const Hierarchy& levels);

/// Its cells under the next finer level.
std::vector<Piece> covered_cells(const Layout& layout, int block, const Hierarchy& levels);
/// Likewise for the centring of a coarsened buffer.
std::vector<Piece> covered_points(const Variable& buffer, const Layout& layout, int block);
/// Its cells just beyond the `face` of that level. `border` gives that of a finer block.
std::vector<Piece> abutting_cells(const Layout& layout, int block, Face face,
                                  const Hierarchy& levels,
                                  const std::function<std::vector<Piece>(int)>& border);

}  // namespace selvage
