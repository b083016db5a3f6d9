#pragma once

#include "scheduler/runtime.hpp"
#include "simulation/setup/problem.hpp"

namespace selvage {

/// The share of a rank's cells to give its cores for a trial: small, but at least a patch.
double trial_host_share(std::int64_t patches);

/// Runs a few steps, whose results are of no use, and works out from their times the share at which
/// cores and devices would finish together. All ranks call this together.
double measure_host_share(const Problem& problem, const Layout& layout, int rank, int workers,
                          Runtime& runtime);

}  // namespace selvage
