#pragma once

#include "scheduler/jobs/job_context.hpp"

namespace selvage {

/// For a node that sends or receives `buffer`, or reduces over all ranks.
std::unique_ptr<Job> make_network_job(const Plan& plan, const Node& node, std::byte* buffer,
                                      const JobContext& context);

}  // namespace selvage
