// A component's own transfers between levels: their checks, and what depends on what through them.
#pragma once

#include "taskgraph/analysis/variable_table.hpp"

namespace selvage {

/// What the default interpolation reads around a coarse cell.
inline constexpr Halo slope_reach = halo::all(1);

/// Numbers the fields of one.
LevelTransfer resolve_transfer(const detail::TransferDeclaration& declared, VariableTable& table);
/// Turns those of `program.hooks` into `transfers` and `cover_marks`, once all tasks are resolved.
void resolve_transfers(Program& program, VariableTable& table);

/// Adds all fields of the transfers that compute any of these.
void add_transferred(const Program& program, std::set<int>& variables);
/// The `live` fields that a transfer may take from the step before, or from `initialize`.
std::set<int> carried_by_transfers(const Program& program, const std::set<int>& live);
/// By variable, the fields from which its coarse-fine ghosts are computed.
std::vector<std::set<int>> ghost_sources(const Program& program);
/// The fields from which a field is averaged down.
std::vector<int> averaged_from(const Program& program, int field);
/// Whether it is the task of a `mark_covered`.
bool clears_cover_mark(const Program& program, const Task& task);

}  // namespace selvage
