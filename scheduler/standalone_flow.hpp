#pragma once

#include <selvage/flow.hpp>

#include "scheduler/jobs/job_context.hpp"

namespace selvage {

/// For tests and benchmarks: runs one flow as step 1, without a grid. Of the options it takes the
/// workers, their pinning, the policy, the seed, `synchronous` and `show_progress`. All ranks
/// call it together.
FlowTally run_flow(const Communicator& ranks, const Backend& backend, const RuntimeOptions& options,
                   const std::function<void(Flow&)>& function);

}  // namespace selvage
