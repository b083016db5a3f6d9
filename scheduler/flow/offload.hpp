#pragma once

#include "scheduler/flow/coherence_directory.hpp"
#include "scheduler/flow/site_memory.hpp"

namespace selvage {

/// On a rank with devices, places all the ready flow tasks of a flow. Tasks go onto the streams in
/// their order and some way ahead, which prefetches them. Only one thread may call at a time.
class Offload {
 public:
  Offload(DependencyTracker& tracker, const FlowSetting& setting, const Step& step,
          const HostAllocator& allocator);

  /// Takes the news, and leaves in `ready` the flow tasks for the host whose data is there.
  /// Returns whether anything has ended.
  bool advance(DependencyTracker::News& news);
  /// Waits for the streams, which still hold work if the flow has been given up.
  void finish();
  std::int64_t device_memory() const;

 private:
  /// One task, or a batch.
  struct Launch {
    std::vector<FlowTask*> flow_tasks;
    std::vector<Pool::Claim> claims;  ///< For each need of each.
    std::unique_ptr<detail::SiteMemory> memory = nullptr;
  };
  using Line = std::map<FiberTask::Order, FlowTask*>;

  StreamLog<Launch>& log_of(int device, int lane) { return logs_[FlowTask::lanes * device + lane]; }
  int devices() const { return static_cast<int>(loads_.size()); }
  int home_of(const FlowTask& flow_task) const {
    return static_cast<int>(flow_task.datum % devices());
  }

  void expect(FlowTask& flow_task);
  void enqueue(FlowTask& flow_task);
  void dequeue(const FlowTask& flow_task);
  void give_to_host(FlowTask& flow_task);
  bool retire();
  bool place_one(Line& line);
  std::optional<int> choose_device(const FlowTask& flow_task);
  std::optional<int> choose_lane(const FlowTask& flow_task, int device);
  bool has_pool(int device);
  bool follows_nothing(const FlowTask& flow_task);
  void refuse(FlowTask& flow_task, int device);
  void fill_batch(Launch& launch, const Line& line, int device, int lane);
  void start(Launch launch, int device, int lane);
  void share_with_cores();
  bool is_ready_on_host(const FlowTask& flow_task);

  DependencyTracker& tracker_;
  const FlowSetting& setting_;
  Step step_;
  DevicePolicy policy_;
  CoherenceDirectory directory_;
  std::deque<StreamLog<Launch>> logs_;  // by device and lane
  std::vector<DeviceLoad> loads_;
  std::array<Line, 2> lines_;  // of tasks that wait for a device; the second is urgent
  std::vector<FlowTask*> for_host_;
  std::map<std::pair<const TaskKind*, std::int64_t>, TaskTimes> times_;  // by kind and bytes
  bool has_moved_ = false;  // a task out of a line, since the last look
};

}  // namespace selvage
