// How an input differs from the one under which a checkpoint was written.
#pragma once

#include "simulation/setup/problem.hpp"

namespace selvage::checkpoint {

/// Each such as "Euler/geom_object[2]/pressure (1000, now 1)".
using Changes = std::vector<std::string>;

/// Those of the model and the grid. How a run is stepped, divided and written may change freely.
/// All ranks call these two together.
Changes changes_since(const std::filesystem::path& checkpoint, const Problem& problem);
/// The problem that wrote the checkpoint. Throws `InputError` if that cannot be had, or started at
/// another time.
std::unique_ptr<Problem> earlier_problem(const std::filesystem::path& checkpoint,
                                         const Problem& problem, const Changes& changes);

/// Whether the run in `folder` had this model and grid.
bool has_same_model(const std::filesystem::path& folder, const Problem& problem);

/// The first few.
std::string listed(const Changes& changes);
[[noreturn]] void refuse_changes(const std::filesystem::path& checkpoint, const Changes& changes,
                                 std::string_view cause);

}  // namespace selvage::checkpoint
