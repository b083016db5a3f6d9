#pragma once

#include <selvage/walls.hpp>

namespace selvage {

/// What the function of a wall adds to one component of some ghosts: `weight` times its value.
struct WallTerm {
  const detail::WallValues* function;
  int component;  ///< Of the field.
  double weight;
  Int3 shift;     ///< From a ghost to the index at which it is evaluated.
  Int3 on_nodes;  ///< 1 for each axis along which that is the index of a node, and not of a cell.

  bool operator==(const WallTerm&) const = default;
  int component_of_function() const { return function->components == 1 ? 0 : component; }
  double value_for(Int3 ghost, const Grid& grid, double time) const {
    Vec3 position = grid.position(ghost + shift, Centring::node);
    for (int axis = 0; axis < 3; ++axis) {
      if (on_nodes[axis] == 0) position[axis] += 0.5 * grid.spacing[axis];
    }
    return weight * function->on_host(position, time, component_of_function());
  }
};

}  // namespace selvage
