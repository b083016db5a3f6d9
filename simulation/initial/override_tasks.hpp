// Where among a component's tasks the input's values replace the start of a field.
#pragma once

#include "taskgraph/model/declarations.hpp"

namespace selvage {

/// The fields whose start the steps take, or something that is derived from it.
std::set<std::string> fields_with_a_start(const detail::Declarations& declarations);

/// What step 0 computes of a field on a level, but for the component's boundary conditions.
BoxSet overridden_points(const detail::Variable& field, int level,
                         detail::Declarations& declarations);

/// Inserts `task`, which modifies the field, so that no other task sees what the component itself
/// has written at those points.
void insert_override(const detail::TaskDeclaration& task, detail::Declarations& declarations);

}  // namespace selvage
