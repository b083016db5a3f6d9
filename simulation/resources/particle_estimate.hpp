// What particles will take, before there are any.
#pragma once

#include <map>

#include "simulation/checkpoint/restart_point.hpp"
#include "simulation/setup/problem.hpp"

namespace selvage {

/// For one particle of a set, in the memory of its block.
double bytes_per_particle(const Program& program, int set);

/// By memory, for the particles that a rank starts with. It errs on the low side: a new run calls
/// their sources on a sample of the cells, and a restart takes those of its checkpoint as spread
/// evenly.
std::map<int, double> particle_bytes_of(const Problem& problem, const Layout& layout, int rank,
                                        const RestartPoint& restart_point);

}  // namespace selvage
