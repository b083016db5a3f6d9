#pragma once

#include "scheduler/jobs/dispatcher.hpp"

namespace selvage {

/// The three jobs of a staged task, in order: fetch its subarrays, compute, and store the results.
std::array<std::unique_ptr<Job>, 3> make_staging_jobs(const Plan& plan, StagedTask& staged,
                                                      Dispatcher& dispatcher,
                                                      const JobContext& context);

}  // namespace selvage
