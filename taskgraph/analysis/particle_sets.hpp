#pragma once

#include "taskgraph/analysis/variable_table.hpp"
#include "taskgraph/model/program.hpp"

namespace selvage {

/// Gathers the particle variables of the resolved tasks into sets, with their sources. Each set
/// gets a task in step 0 that stands for its creation.
void find_particle_sets(Program& program, detail::Declarations& declarations, VariableTable& table);

}  // namespace selvage
