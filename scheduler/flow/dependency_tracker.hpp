#pragma once

#include <selvage/flow.hpp>

#include <unordered_map>

#include "scheduler/executor/fiber_tasks.hpp"
#include "scheduler/flow/local_copy.hpp"

namespace selvage {

/// What the tasks of one name share.
struct TaskKind {
  const std::string* name;
  const std::string* title;  ///< For messages.
  Account account;
};

/// The seconds that tasks of one kind and size take, or 0 while that is not known.
struct TaskTimes {
  std::atomic<double> on_core = 0;
  double on_device = 0;
  int ready = 0;  ///< How many wait for a device.
};

/// One rank's part in an insertion: the task itself, or a message, or packing for one.
struct FlowTask {
  /// A device runs tasks on so many streams, of which the last is the urgent one.
  static constexpr int lanes = 3;

  enum class Kind : std::uint8_t { task, send, receive };
  struct Need {
    std::shared_ptr<LocalCopy> local_copy;
    bool reads;
    bool writes;
  };

  Kind kind;
  std::vector<Need> needs;     ///< Each local copy once.
  std::int64_t insertion = 0;  ///< All ranks count these alike, and the data too.
  std::int64_t datum = 0;      ///< That it sends, or that decides where it runs.
  std::int64_t data = 1;       ///< How many had been created.

  const TaskKind* task = nullptr;
  detail::InsertedBody body = {};
  std::vector<int> parameters = {};  ///< Indices of needs.
  int priority = 0;
  Runs runs = Runs::on_cores;
  bool urgent = false;
  /// Called once the tasks before it have ended, which it then does not follow on a stream.
  std::function<void()> when_ready = nullptr;

  int peer = 0;
  std::int64_t sequence = 0;  ///< Among the messages from its sender to its receiver.

  // `DependencyTracker` sets these.
  std::int64_t number = 0;
  int waiting = 0;
  std::vector<FlowTask*> successors = {};
  int lane = 0;
  std::int64_t place = 0;                       ///< In that lane, from 1, once it is on a device.
  std::array<std::int64_t, lanes> behind = {};  ///< The last place in each that it must follow.

  TaskTimes* times = nullptr;

  FiberTask::Order order() const { return {!urgent, -std::int64_t{priority}, number}; }
  void follow(const FlowTask& earlier) {
    behind[earlier.lane] = std::max(behind[earlier.lane], earlier.place);
  }
  void add_parameter(const Need& need);
  /// Its kind and what it writes.
  std::string description() const;
};

/// The unfinished flow tasks of one flow on one rank, and the order that their needs put them in.
/// It gives ready tasks to the cores, unless there are devices to consider. Any thread may call.
class DependencyTracker {
 public:
  /// What has happened since the last look.
  struct News {
    std::vector<FlowTask*> added;  ///< Only those that may run on devices.
    std::vector<FlowTask*> ready;  ///< That have not gone to the cores.
  };
  struct Failure {
    std::int64_t insertion;
    std::string task;
    std::string cause;
  };

  DependencyTracker(FiberTasks& fiber_tasks, std::int64_t step, int devices)
      : fiber_tasks_(fiber_tasks), step_(step), devices_(devices) {}

  void add(FlowTask flow_task);
  void take_news(News& news);

  /// Its data must be on the host.
  void run_on_cores(FlowTask& flow_task);
  /// Runs one task or a batch, with an address for each need of each. What it throws becomes the
  /// failure.
  void call(std::span<FlowTask* const> flow_tasks, Site site, std::span<void* const> addresses);
  /// It is on a device. Its successors may follow at once, if that is sure to be theirs too.
  void started(FlowTask& flow_task, int lane, std::int64_t place);
  /// The flow task is gone after this.
  void complete(FlowTask& flow_task);

  int workers() const { return fiber_tasks_.workers(); }
  int unfinished() const { return unfinished_; }
  int on_cores() const { return on_cores_; }

  void fail(const FlowTask& flow_task, const std::string& cause);
  /// From now on, flow tasks pass without doing anything.
  void skip() { skips_ = true; }
  bool skips() const { return skips_ || fiber_tasks_.is_stopped(); }
  /// The earliest.
  std::optional<Failure> failure();

 private:
  bool may_follow(const FlowTask& earlier, const FlowTask& later) const;
  void link(std::int64_t earlier, FlowTask& later);
  void note_reader(LocalCopy& local_copy, std::int64_t number) const;
  void release(FlowTask& flow_task);
  void run(FlowTask& flow_task, int worker);

  FiberTasks& fiber_tasks_;
  std::int64_t step_;
  int devices_;

  std::mutex mutex_;
  std::unordered_map<std::int64_t, FlowTask> tasks_;  // by number
  std::int64_t added_ = 0;
  News news_;
  std::optional<Failure> failure_;

  std::atomic<bool> has_news_ = false;
  std::atomic<int> unfinished_ = 0;
  std::atomic<int> on_cores_ = 0;
  std::atomic<bool> skips_ = false;
};

}  // namespace selvage
