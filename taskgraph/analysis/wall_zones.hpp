#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// The walls of a field on one side: those that it declares, under the input's `conditions` unless
/// that is null.
std::vector<WallZone> wall_zones_of(const Variable& variable, const Walls& walls, Face face,
                                    BoundaryConditions* conditions);

/// Whether a wall has one value, or one for each component.
inline bool fits_components(const std::vector<double>& value, int components) {
  return value.size() == 1 || std::ssize(value) == components;
}

}  // namespace selvage
