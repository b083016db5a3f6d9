// Where each ghost gets its value. Every ghost is traced to one owned point, through any number of
// periodic sides and walls, so all ghosts can be filled at once and corners need no order.
#pragma once

#include "layout.hpp"
#include "program.hpp"

namespace selvage {

/// ghost = source x scale + offset. Adding minus zero changes no bit.
struct Affine {
  double scale = 1;
  double offset = -0.0;
};

struct GhostSource {
  Box ghosts;
  Int3 shift;                ///< From a ghost to its source.
  std::vector<Affine> maps;  ///< By component.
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

/// The ghosts, or the window, that `block` needs to run the readers on `cells`, split by the blocks
/// that own their sources. Any rank can work this out for any block, and gets the same list.
std::vector<Route> routes_into(int block, const Box& cells, const Layout& layout,
                               const Program& program, const GhostNeed& need);
/// Likewise for a block that has computed all of `cells` itself: just the ghosts that mirror them.
std::vector<Route> routes_within(int block, const Box& cells, const Layout& layout,
                                 const Program& program, const GhostNeed& need);

}  // namespace selvage
