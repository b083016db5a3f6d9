#pragma once

#include "scheduler/jobs/job_context.hpp"
#include "scheduler/profile/device_timer.hpp"

namespace selvage {

/// One staged node, on its way through one step.
struct StagedTask {
  const Node* node;
  int position;  ///< In the plan.
  ReadyTask task;

  // The dispatcher sets these when it admits the staged task.
  int place = host;
  bool at_home = false;  ///< It runs on its block after all, and takes nothing along.
  std::vector<Pool::Claim> claims = {};  ///< One for each of its subarrays.
  DeviceTimer* timer = nullptr;          ///< On `place`, if that is a device.

  double measured_seconds = 0;
};

/// Places the staged tasks of one plan: it asks the policy for a device, and finds room in its
/// pool. Staged tasks are admitted in the plan's order, as far ahead as there is room, which
/// prefetches them.
class Dispatcher final : public Gate {
 public:
  Dispatcher(const Plan& plan, const JobContext& context);

  /// For set-up: the staged task of a node whose first job is this vertex.
  StagedTask& add_staged_task(int position, int vertex);
  bool has_staged_tasks() const { return !staged_tasks_.empty(); }

  /// Every job calls this for what it writes, by the time that it is complete.
  void invalidate(const Node& node, int side) {
    for (const int subarray : node.invalidated[side]) ++versions_[subarray];
  }
  /// The staged task's place is free for other work.
  void finish_work(StagedTask& staged);
  /// Its results are home.
  void finish(StagedTask& staged, int side);

  void hold(const JobGraph::Ticket& ticket) override;
  bool has_news() const override { return has_news_; }
  void admit(std::vector<JobGraph::Ticket>& admitted) override;

 private:
  /// Tickets, with the first in the plan's order at the back.
  using Line = std::vector<JobGraph::Ticket>;

  struct DeviceQueue {
    Line undecided;  // whose home it is
    Line placed;     // and waiting for room
    std::vector<DeviceTimer*> free_timers;
    int admitted = 0;
  };

  DeviceQueue& queue_of(int device) { return queues_[device - host]; }
  StagedTask& staged_task_of(const JobGraph::Ticket& ticket) {
    return staged_tasks_.at(ticket->number);
  }
  bool is_resident(const StagedTask& staged) const;

  void ask_policy();
  bool ask_about_first(int home);
  void estimate_moves(const StagedTask& staged, int side);
  void place(const JobGraph::Ticket& ticket, int device);
  bool find_room(StagedTask& staged, int side);
  int next_use(int subarray, std::uint64_t version) const;

  const Plan& plan_;
  const JobContext& context_;
  DevicePolicy policy_;
  std::vector<std::int64_t> subarray_bytes_;
  std::vector<std::atomic<std::uint64_t>> versions_;
  std::map<int, StagedTask> staged_tasks_;  // by vertex
  std::vector<int> staged_tasks_per_task_;
  std::vector<int> numbered_per_task_;
  std::deque<DeviceTimer> timers_;

  std::mutex mutex_;
  std::atomic<bool> has_news_ = false;
  std::vector<DeviceQueue> queues_;
  std::vector<DeviceLoad> loads_;
  std::vector<std::int64_t> bytes_to_move_;
  int now_ = 0;  // as the subarrays count moments
};

}  // namespace selvage
