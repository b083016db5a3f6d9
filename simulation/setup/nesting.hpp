// A refined level lies within the one before, with room around it for all that its tasks read.
#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// The cells that the level before must have for a box of `level`. Some may lie beyond the domain.
Box footprint_of(const Program& program, int level, const Box& cells);

/// Refuses a box of <Grid> that lacks its footprint.
void check_nesting(const Program& program, const Input& grid);

}  // namespace selvage
