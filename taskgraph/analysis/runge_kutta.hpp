// The coarse-fine ghosts of Runge-Kutta stages. A stage is no value of the solution at some time,
// so its ghosts must be what the fine level's own scheme would make of the coarse step.
#pragma once

#include "taskgraph/analysis/variable_table.hpp"

namespace selvage {

/// Turns those of `program.hooks` into `schemes`, and checks them.
void resolve_schemes(Program& program, VariableTable& table);

/// The weights of the coarse stages, and last of the coarse result, that give one fine `stage`. The
/// fine step starts at the fraction `start` of the coarse one, and takes the fraction `length` of
/// it. They are empty if the coarse stages do not determine them.
std::vector<double> weights_of_stage(const RungeKutta& scheme, int stage, double start,
                                     double length);

}  // namespace selvage
