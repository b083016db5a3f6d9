#pragma once

#include "scheduler/flow/offload.hpp"
#include "scheduler/flow/transport.hpp"

namespace selvage {

/// All that runs one flow on one rank.
class FlowEngine {
 public:
  FlowEngine(FiberTasks& fiber_tasks, const FlowSetting& setting, const Step& step);

  FiberTasks& fiber_tasks() { return fiber_tasks_; }
  const FlowSetting& setting() const { return setting_; }
  const Step& step() const { return step_; }
  int devices() const { return devices_; }
  const std::shared_ptr<HostAllocator>& allocator() const { return allocator_; }
  DependencyTracker& tracker() { return tracker_; }
  /// For a collective, which MPI may still write to after a failure has unwound the caller.
  std::vector<std::int64_t>& agreement() { return agreement_; }

  /// Moves messages and devices on. The executor calls this between jobs, unless the flow is local.
  void advance();
  std::string awaited() const;
  /// The most that a pool can have on each of its devices.
  std::int64_t device_memory() const;
  /// For the flow's own fiber task. When it returns, no task is running and none will.
  void halt();

 private:
  FiberTasks& fiber_tasks_;
  const FlowSetting& setting_;
  Step step_;
  int devices_;
  std::shared_ptr<HostAllocator> allocator_;
  DependencyTracker tracker_;
  std::vector<std::int64_t> agreement_;

  mutable std::mutex mutex_;  // for the rest
  bool is_halted_ = false;
  DependencyTracker::News news_;
  FlowTransport transport_;
  std::optional<Offload> offload_;
};

}  // namespace selvage
