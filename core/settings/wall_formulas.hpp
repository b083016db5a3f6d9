// Finds faults in the formulas of <BCType>s, whichever code applies them.
#pragma once

#include <selvage/boundary.hpp>

#include "core/grid/points.hpp"

namespace selvage {

bool has_wall_formula(const BoundaryCondition& condition);

/// Refuses a formula that is not finite on some of a zone's points, at the initial time.
void check_wall_formula(const BoundaryCondition& condition, const BoxSet& zone, Face face,
                        const Points& points);

/// The file and line of each value in <BoundaryConditions> that names the time.
std::vector<std::string> places_of_timed_formulas(const Input& root);

}  // namespace selvage
