#pragma once

#include <unordered_map>

#include "scheduler/profile/timeline.hpp"
#include "taskgraph/model/plan.hpp"

namespace selvage {

/// How long the tasks' nodes have taken, for the load balancer. It adds up the spans that the
/// timeline keeps anyway, so launches stay batched.
class TaskTimings {
 public:
  struct Entry {
    const Node* node;
    double seconds;  ///< In an average step, on one worker or device.
  };

  explicit TaskTimings(const Phase& advance);

  /// A sample of the steps could miss a task that skips some.
  bool needs_all_steps() const;
  /// A device's kernels share the time for which it was occupied, since they may run side by side
  /// or wait for copies.
  void add(const Timeline::Settled& steps);
  /// Starts afresh, since the run resumes after `step`.
  void reopen(std::int64_t step);

  /// Whether each task has been timed since the last `take`.
  bool is_complete() const;
  std::vector<Entry> take();

 private:
  const Phase& phase_;
  std::int64_t cold_step_ = 1;  // It pays for page faults and for loading kernels.
  std::unordered_map<const Node*, double> seconds_;
  std::vector<std::int64_t> runs_;  // by task
};

}  // namespace selvage
