#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// Sets the zones and functions of a field's walls: those that it declares, under the input's
/// `conditions` unless that is null.
void settle_walls(Variable& variable, const Walls& walls, BoundaryConditions* conditions);

/// Returns the remedy if a wall does not suit a field.
std::optional<std::string> fault_of_wall(const Walls::Wall& wall, const detail::Variable& field);

}  // namespace selvage
