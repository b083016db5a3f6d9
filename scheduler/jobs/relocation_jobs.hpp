#pragma once

#include "scheduler/executor/job_graph.hpp"
#include "scheduler/jobs/job_context.hpp"

namespace selvage {

/// For a node that `relocates`.
std::unique_ptr<Job> make_relocation_job(const Node& node, const JobContext& context);

/// A whole relocation, while no job is running. `wait_for` calls its argument until that is true.
void relocate_now(const Step& step, bool has_births, int lane, const JobContext& context,
                  const std::function<void(const std::function<bool()>&)>& wait_for);

}  // namespace selvage
