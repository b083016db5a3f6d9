#pragma once

#include "communicator.hpp"
#include "launchers.hpp"

namespace selvage {

struct JobContext : LaunchContext {
  const Communicator& ranks;
  const std::vector<std::shared_ptr<Queue>>& host_queues;  ///< By worker.
};

/// A job for each node of the plan, in the same order, with the buffers of its messages.
std::vector<JobGraph::Vertex> make_jobs(const Plan& plan, const JobContext& context);

}  // namespace selvage
