// Where each ghost gets its value. Every ghost is traced to one owned point, through any number of
// periodic sides and walls, so all ghosts can be filled at once and corners need no order.
#pragma once

#include "core/grid/layout.hpp"
#include "taskgraph/model/affine.hpp"
#include "taskgraph/model/program.hpp"
#include "taskgraph/model/wall_term.hpp"

namespace selvage {

struct GhostSource {
  Box ghosts;
  Int3 shift;                ///< From a ghost to its source.
  std::vector<Affine> maps;  ///< By component. A route that meets no side has none.
  std::vector<WallTerm> terms = {};
};

struct Ghosts {
  std::vector<GhostSource> sources;
  BoxSet unreachable;  ///< Beyond the boundary of a field without walls.
};

/// Traces the points that a task wants to read from `home`, a box of the variable's level.
Ghosts trace_ghosts(const Level& level, const Variable& variable, const Box& home,
                    const BoxSet& wanted);

struct Route : GhostSource {
  int source_block;
};

/// What a reader that is at no coarse-fine interface reads when it runs on `cells`.
BoxSet read_by(const GhostNeed::Reader& reader, const Layout& layout, int block, const Box& cells);

/// Points that one block owns.
struct Holding {
  int block;
  Box points;
  Int3 shift;  ///< From the indices that were asked for, to those that the block has.
};
/// Who owns these points of a field. At the edge of a level, that may be a periodic image of them.
std::vector<Holding> holdings_of(const Box& points, const Variable& field, const Layout& layout);

/// The points of a field that `block` wants, split by the blocks that own their sources. Those
/// without an owner are left out.
std::vector<Route> routes_to(const BoxSet& wanted, int block, const Layout& layout,
                             const Program& program, int field);
/// The ghosts that `block` needs to run the readers on `cells`, which include a margin.
std::vector<Route> routes_into(int block, const Box& cells, const Layout& layout,
                               const Program& program, const GhostNeed& need);
/// Likewise for a block that has computed all of `cells` itself: just the ghosts that mirror them.
std::vector<Route> routes_within(int block, const Box& cells, const Layout& layout,
                                 const Program& program, const GhostNeed& need);

}  // namespace selvage
