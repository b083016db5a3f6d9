#pragma once

#include "scheduler/jobs/dispatcher.hpp"

namespace selvage {

/// Whether a plan has jobs that keep a worker for long: general tasks, or kernels on the cores.
bool has_host_work(const Plan& plan);

/// A plan, bound to memory and ready to run.
class Jobs {
 public:
  Jobs(const Plan& plan, const JobContext& context);

  const Plan& plan() const { return plan_; }
  JobGraph& graph(int segment) { return *graphs_[segment]; }
  /// That of the last segment, whose rounds end the steps.
  JobGraph& graph() { return *graphs_.back(); }
  /// How many steps one round should take. More than 1 if they are all one device's, and short.
  int batch() const { return batch_; }
  /// The vertex that completes a reduction, if that segment has it.
  std::optional<int> reducing_vertex(int variable, int segment) const;

 private:
  const Plan& plan_;
  Dispatcher dispatcher_;
  std::vector<Backend::NearMemory> buffers_;              // by message
  std::map<std::pair<int, int>, int> reducing_vertices_;  // by variable and segment
  int batch_ = 1;
  std::vector<std::unique_ptr<JobGraph>> graphs_;  // by segment
};

}  // namespace selvage
