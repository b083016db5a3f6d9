#pragma once

#include <selvage/variables.hpp>

#include "core/grid/hierarchy.hpp"
#include "simulation/initial/stored_array.hpp"
#include "simulation/initial/stored_values.hpp"

namespace selvage {

/// Lays an array, indexed [i, j, k, component], over the level on which the field has its shape.
/// Throws `UnfitFile` if there is none.
StoredValues array_on_grid(const StoredArray& array, const detail::Variable& field,
                           const Hierarchy& levels);

}  // namespace selvage
