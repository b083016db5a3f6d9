#pragma once

#include <selvage/group.hpp>

#include <deque>
#include <optional>
#include <random>
#include <set>

#include "scheduler/profile/worker_span.hpp"

namespace selvage {

/// Work for a core that may wait in the middle: a general task, an inserted task, or a member of a
/// group.
struct FiberTask {
  /// The least goes first.
  using Order = std::tuple<bool /*is not urgent*/, std::int64_t /*-priority*/, std::int64_t>;

  std::function<void(int worker)> work;
  const std::string* name = nullptr;  ///< It must outlast the executor's use of it.
  std::int64_t step = 0;
  Order order = {};
};

/// A fiber task that has started, with its stack. It stays with its worker.
struct FiberState;

/// The executor's second source of work, beside the ready jobs of a graph.
class FiberTasks {
 public:
  /// The executor's part.
  struct Hooks {
    std::function<void()> wake;  ///< There is new work for any worker.
    std::function<void(const std::string& name, const std::exception_ptr&)> fail;
  };

  /// With a seed, posted fiber tasks start in a random order.
  FiberTasks(int workers, std::optional<unsigned> shuffle_seed, Hooks hooks);
  FiberTasks(const FiberTasks&) = delete;
  FiberTasks& operator=(const FiberTasks&) = delete;
  ~FiberTasks();

  // For any thread:

  int workers() const { return static_cast<int>(queues_.size()); }
  void post(FiberTask fiber_task);
  /// A copy that lasts as long as this does.
  const std::string* lasting(const std::string& name);
  /// From now on, what waits in `yield_until` throws, and what has not started should do nothing.
  void stop() { is_stopped_ = true; }
  bool is_stopped() const { return is_stopped_; }
  /// Ends the run.
  void fail(const std::string& name, const std::exception_ptr& cause) const {
    hooks_.fail(name, cause);
  }
  /// Says that something has ended of which the executor knows nothing.
  void note_progress() { ++progress_; }
  std::int64_t progress() const { return progress_; }
  bool has_unstarted() const { return unstarted_ > 0; }
  /// The steps and names of the fiber tasks that wait.
  std::vector<std::pair<std::int64_t, std::string>> waiting();

  // For the worker's own thread, between jobs. The state that it gets goes to `run`.

  bool has_waiting(int worker) const {
    return worker < workers() && !queues_[worker].waiting.empty();
  }
  FiberState* begin(FiberTask fiber_task, int worker);
  /// What brings a started task nearer to its end: one whose wait is over, or a member of a group.
  FiberState* take_started(int worker);
  FiberState* take_posted(int worker);
  static const FiberTask& fiber_task_of(const FiberState& state);
  /// Runs it until it ends or waits. It throws what the fiber task throws.
  void run(FiberState& state);

  // For fiber tasks:

  /// Those of the calling code, or null if it is not in a fiber task.
  static FiberTasks* present();
  static const FiberState* present_fiber_state();
  /// How many members of groups are running on that fiber, each within the one before.
  static int present_depth();
  /// As `yield_until`, but also after `stop`: for what must end before the caller's stack may go.
  static void await(const std::function<bool()>& is_ready);
  static void spawn(Group& group, std::function<void()> function);
  static void join(Group& group);

 private:
  struct Member {
    Group* group;
    std::function<void()> function;
    const std::string* name = nullptr;
    std::int64_t step = 0;
    Account account = {};

    void run(bool is_wanted);
  };

  struct alignas(64) WorkerQueue {
    std::mutex mutex;  // for the first two; its worker reads the second without
    std::deque<Member> members;
    std::vector<std::unique_ptr<FiberState>> waiting;
    std::size_t next_to_ask = 0;
    std::unique_ptr<FiberState> running;
    std::vector<std::unique_ptr<FiberState>> spare;
  };

  void reserve_fiber_state(int worker);
  static FiberState* take_woken(WorkerQueue& queue);
  std::optional<Member> take_member(int worker, bool newest, const Group* of_group = nullptr);

  Hooks hooks_;
  std::vector<WorkerQueue> queues_;  // by worker
  std::atomic<int> unstarted_ = 0;
  std::atomic<int> members_ = 0;  // among those
  std::atomic<bool> is_stopped_ = false;
  std::atomic<std::int64_t> progress_ = 0;

  std::mutex mutex_;
  std::vector<FiberTask> posted_;  // a heap
  std::optional<std::minstd_rand> shuffler_;
  std::set<std::string> names_;
};

}  // namespace selvage
