#pragma once

#include "scheduler/flow/engine.hpp"

namespace selvage::detail {

/// What every rank knows of a handle's data.
struct Datum {
  const Inserter* flow;  ///< Null once that has ended.
  std::string name;
  std::int64_t number;
  int owner;
  std::int64_t bytes;
  const ObjectType* type;
  bool is_resized = false;  ///< Then `bytes` is only a bound.
  /// The ranks that have its present value, in the order in which they got it. None while it is
  /// new.
  std::vector<int> holders = {};
  std::shared_ptr<LocalCopy> local_copy = nullptr;  ///< This rank's.
};

/// Turns the calls of a flow, which all ranks make alike, into this rank's flow tasks. Both ends of
/// a message derive it without talking.
class Inserter {
 public:
  /// Calls `function`, and returns or throws when none of its tasks is running. Only for a fiber
  /// task.
  static void run(FlowEngine& engine, const std::function<void(Flow&)>& function);

  int rank() const { return ranks_ != nullptr ? ranks_->rank() : 0; }
  int ranks() const { return ranks_ != nullptr ? ranks_->size() : 1; }
  FlowEngine& engine() const { return engine_; }

  /// Every change goes through here. If it throws, the flow is over before the caller's locals go.
  template <class Change>
  auto apply(const Change& change) {
    check_caller();
    try {
      return change();
    } catch (...) {
      failure_ = std::current_exception();
      engine_.halt();
      throw;
    }
  }
  std::shared_ptr<Datum> create(std::string name, int owner, std::size_t size,
                                std::size_t element_bytes, const ObjectType* type);
  void insert(const Insertion& insertion, InsertedBody body, std::span<const DataUse> uses);
  void drop_copies(Datum* datum);
  void set_window(int tasks);
  std::int64_t least_device_memory();
  void wait();
  /// Waits, unless a task's failure has been passed on. Any other error is thrown again.
  void finish();

 private:
  explicit Inserter(FlowEngine& engine);

  void check_caller() const;
  void check(const Datum* datum, const std::string& user) const;
  int rank_for(const Insertion& insertion, std::span<const DataUse> uses) const;
  void digest(std::int64_t value);

  const TaskKind& kind_called(const std::string& name);
  FlowTask task(const Insertion& insertion, InsertedBody body, std::vector<FlowTask::Need> needs);
  std::shared_ptr<LocalCopy> new_local_copy(const Datum& datum) const;
  void check_uses(const Insertion& insertion, std::span<const DataUse> uses);
  /// Returns the local copy of each use.
  std::vector<std::shared_ptr<LocalCopy>> add_own(FlowTask flow_task,
                                                  std::span<const DataUse> uses);
  void resize(Datum& datum, DataUse::Room most, std::shared_ptr<LocalCopy> room, int runner,
              Insertion cause);
  void bring(Datum& datum, int to, const Insertion& cause);
  void send(const Datum& datum, int to);
  void receive(Datum& datum, int from);
  void give_to(Datum& datum, int holder) const;
  void add(FlowTask flow_task);

  void agree_on_max(std::span<std::int64_t> values) const;
  void check_ranks_agree(std::int64_t call);
  void pass_on_failure() const;

  FlowEngine& engine_;
  const Communicator* ranks_;
  const FiberState* fiber_state_ = FiberTasks::present_fiber_state();
  int depth_ = FiberTasks::present_depth();
  Account account_ = WorkerSpan::present_account();
  int window_ = 1 << 14;
  std::int64_t device_memory_ = engine_.device_memory();
  std::shared_ptr<HostAllocator> unpinned_ = std::make_shared<HostAllocator>(nullptr);
  std::int64_t insertions_ = 0;
  std::int64_t created_ = 0;
  std::uint64_t digest_ = 0;
  std::vector<std::weak_ptr<Datum>> data_;
  std::map<int, std::int64_t> sent_;  // by peer
  std::map<int, std::int64_t> received_;
  std::map<std::string, TaskKind> kinds_;
  std::exception_ptr failure_;
};

}  // namespace selvage::detail
