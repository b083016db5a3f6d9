#pragma once

#include <selvage/device_policy.hpp>

#include "communicator.hpp"
#include "launchers.hpp"
#include "pools.hpp"
#include "timeline.hpp"

namespace selvage {

struct RuntimeOptions {
  int workers = 1;
  /// Binds the calling thread, one of so many.
  std::function<void(int thread, int threads)> pin = nullptr;
  /// Without one, work stays on its device until that has proved uneven, and then by `affinity`.
  std::optional<DevicePolicy> policy = std::nullopt;
  bool tracing = false;
  bool measures_costs = false;
  bool pairs_steps = true;  ///< On a GPU, where the plan allows.
  KernelOptions kernels = {};
  bool synchronous = false;  ///< Wait for each launch, as a plain offloading code does.

  /// For tests: run ready jobs in a random order, on memory that starts as NaN.
  std::optional<unsigned> shuffle_seed = std::nullopt;
};

struct JobContext : LaunchContext {
  const Communicator& ranks;
  const std::vector<std::shared_ptr<Queue>>& host_queues;  ///< By worker.
  Pools& pools;
  Timeline& timeline;
  const RuntimeOptions& options;
  double message_delay = 0;
};

/// Adds the time until it goes to a worker's lane, if the step is timed.
class WorkerSpan {
 public:
  WorkerSpan(Timeline& timeline, const Step& step, int label, int worker,
             const Node* node = nullptr)
      : timeline_(step.timed ? &timeline : nullptr),
        span_{step.timed ? seconds_now() : 0, 0, step.number, label, host, worker, node} {}
  WorkerSpan(const WorkerSpan&) = delete;
  WorkerSpan& operator=(const WorkerSpan&) = delete;
  ~WorkerSpan() {
    if (timeline_ == nullptr) return;
    span_.end = seconds_now();
    timeline_->add(span_);
  }

 private:
  Timeline* timeline_;
  Span span_;
};

}  // namespace selvage
