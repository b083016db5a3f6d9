#pragma once

#include <selvage/variables.hpp>

#include "core/grid/hierarchy.hpp"
#include "core/settings/initial_rules.hpp"
#include "simulation/initial/stored_values.hpp"

namespace selvage {

/// The file that holds a rule's values: its own, or an output of the run that it names. It has no
/// links, since a run's link leads to the next run once that has started.
std::filesystem::path find_initial_file(const InitialRule& rule);

/// Opens it, and reads no values yet. It may be a NumPy array, an output, or any other HDF5 file.
/// Throws `UnfitFile`, or another `std::runtime_error` if the file is damaged.
StoredValues open_initial_file(const std::filesystem::path& path, const InitialRule& rule,
                               const detail::Variable& field, const Hierarchy& levels);

}  // namespace selvage
