#include "scheduler/executor/fiber_tasks.hpp"

#include <algorithm>
#include <thread>

#include "scheduler/executor/fiber.hpp"

namespace selvage {

struct FiberState {
  FiberState(FiberTasks& owner, int its_worker) : fiber_tasks(owner), worker(its_worker) {}

  FiberTasks& fiber_tasks;
  int worker;
  FiberTask fiber_task;
  std::exception_ptr thrown;  ///< By the fiber task, or into it.
  int depth = 0;
  WorkerSpan* span = nullptr;
  const std::function<bool()>* is_ready = nullptr;
  Fiber fiber{[this] {
    try {
      fiber_task.work(worker);
    } catch (...) {
      thrown = std::current_exception();
    }
    fiber_task.work = nullptr;
  }};

  bool may_go_on() {
    try {
      return (*is_ready)();
    } catch (...) {
      thrown = std::current_exception();
      return true;
    }
  }
  void pass_on_exception() {
    if (thrown) std::rethrow_exception(std::exchange(thrown, nullptr));
  }
};

namespace {

/// Between two jobs a worker asks only so many of its waiting fiber tasks, in turn.
constexpr std::size_t most_asked_at_once = 32;
constexpr std::size_t most_spare_fiber_states = 32;
/// Beyond this depth, the members of a group get stacks of their own.
constexpr std::size_t most_shared_stack_bytes = Fiber::stack_bytes / 8;

thread_local FiberState* running_fiber_state = nullptr;

bool goes_later(const FiberTask& one, const FiberTask& other) { return one.order > other.order; }

void throw_if_stopped(const FiberTasks* fiber_tasks) {
  if (fiber_tasks != nullptr && fiber_tasks->is_stopped())
    throw std::runtime_error("the run has ended");
}

}  // namespace

FiberTasks::FiberTasks(int workers, std::optional<unsigned> shuffle_seed, Hooks hooks)
    : hooks_(std::move(hooks)), queues_(workers) {
  if (shuffle_seed) shuffler_.emplace(*shuffle_seed);
}

FiberTasks::~FiberTasks() = default;

void FiberTasks::post(FiberTask fiber_task) {
  {
    const std::scoped_lock lock(mutex_);
    if (shuffler_) fiber_task.order = {false, 0, (*shuffler_)()};
    posted_.push_back(std::move(fiber_task));
    std::push_heap(posted_.begin(), posted_.end(), goes_later);
    ++unstarted_;
  }
  hooks_.wake();
}

const std::string* FiberTasks::lasting(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return &*names_.insert(name).first;
}

std::vector<std::pair<std::int64_t, std::string>> FiberTasks::waiting() {
  std::vector<std::pair<std::int64_t, std::string>> all;
  for (WorkerQueue& queue : queues_) {
    const std::scoped_lock lock(queue.mutex);
    for (const auto& state : queue.waiting) {
      all.emplace_back(state->fiber_task.step, *state->fiber_task.name);
    }
  }
  return all;
}

/// This comes before a fiber task is taken: one that then found no stack would be awaited for ever.
void FiberTasks::reserve_fiber_state(int worker) {
  WorkerQueue& queue = queues_[worker];
  if (queue.spare.empty()) queue.spare.push_back(std::make_unique<FiberState>(*this, worker));
}

FiberState* FiberTasks::begin(FiberTask fiber_task, int worker) {
  reserve_fiber_state(worker);
  WorkerQueue& queue = queues_[worker];
  queue.running = std::move(queue.spare.back());
  queue.spare.pop_back();
  queue.running->fiber_task = std::move(fiber_task);
  return queue.running.get();
}

FiberState* FiberTasks::take_woken(WorkerQueue& queue) {
  for (std::size_t asked = 0; asked < std::min(queue.waiting.size(), most_asked_at_once); ++asked) {
    // Backwards, since in a nest of groups the newest ends first.
    if (queue.next_to_ask == 0 || queue.next_to_ask > queue.waiting.size()) {
      queue.next_to_ask = queue.waiting.size();
    }
    const auto state = queue.waiting.begin() + static_cast<std::ptrdiff_t>(--queue.next_to_ask);
    if (!(*state)->may_go_on()) continue;
    const std::scoped_lock lock(queue.mutex);
    queue.running = std::move(*state);
    queue.waiting.erase(state);
    return queue.running.get();
  }
  return nullptr;
}

std::optional<FiberTasks::Member> FiberTasks::take_member(int worker, bool newest,
                                                          const Group* of_group) {
  WorkerQueue& queue = queues_[worker];
  const std::scoped_lock lock(queue.mutex);
  if (queue.members.empty()) return std::nullopt;
  Member& end = newest ? queue.members.back() : queue.members.front();
  if (of_group != nullptr && end.group != of_group) return std::nullopt;
  Member member = std::move(end);
  newest ? queue.members.pop_back() : queue.members.pop_front();
  --members_;
  --unstarted_;
  return member;
}

FiberState* FiberTasks::take_started(int worker) {
  if (FiberState* state = take_woken(queues_[worker])) return state;
  for (int distance = 0; distance < workers() && members_ > 0; ++distance) {
    reserve_fiber_state(worker);
    std::optional<Member> taken = take_member((worker + distance) % workers(), distance == 0);
    if (!taken) continue;
    FiberTask fiber_task{nullptr, taken->name, taken->step};
    fiber_task.work = [this, member = std::move(*taken)](int runner) mutable {
      std::atomic<int>& unfinished = member.group->unfinished_;
      {
        const WorkerSpan span(member.account, runner);
        member.run(!is_stopped_);
      }
      --unfinished;
    };
    return begin(std::move(fiber_task), worker);
  }
  return nullptr;
}

FiberState* FiberTasks::take_posted(int worker) {
  if (unstarted_ <= members_) return nullptr;
  reserve_fiber_state(worker);
  const std::scoped_lock lock(mutex_);
  if (posted_.empty()) return nullptr;
  std::pop_heap(posted_.begin(), posted_.end(), goes_later);
  FiberState* state = begin(std::move(posted_.back()), worker);
  posted_.pop_back();
  --unstarted_;
  return state;
}

const FiberTask& FiberTasks::fiber_task_of(const FiberState& state) { return state.fiber_task; }

void FiberTasks::run(FiberState& state) {
  running_fiber_state = &state;
  if (state.span != nullptr) state.span->go_on();
  std::swap(state.span, WorkerSpan::innermost());
  const bool has_ended = state.fiber.resume();
  std::swap(state.span, WorkerSpan::innermost());
  if (state.span != nullptr) state.span->pause();
  running_fiber_state = nullptr;

  WorkerQueue& queue = queues_[state.worker];
  if (!has_ended) {
    const std::scoped_lock lock(queue.mutex);
    queue.waiting.push_back(std::move(queue.running));
    return;
  }
  if (queue.spare.size() < most_spare_fiber_states) queue.spare.push_back(std::move(queue.running));
  state.pass_on_exception();
}

FiberTasks* FiberTasks::present() {
  return running_fiber_state != nullptr ? &running_fiber_state->fiber_tasks : nullptr;
}

const FiberState* FiberTasks::present_fiber_state() { return running_fiber_state; }
int FiberTasks::present_depth() {
  return running_fiber_state == nullptr ? 0 : running_fiber_state->depth;
}

void FiberTasks::await(const std::function<bool()>& is_ready) {
  FiberState* state = running_fiber_state;
  if (state == nullptr) {
    while (!is_ready()) std::this_thread::yield();
    return;
  }
  if (is_ready()) return;
  state->is_ready = &is_ready;
  state->fiber.suspend();
  state->pass_on_exception();
}

void FiberTasks::Member::run(bool is_wanted) {
  try {
    if (is_wanted && !group->has_failed_) function();
  } catch (...) {
    if (!group->has_failed_.exchange(true)) group->failure_ = std::current_exception();
  }
  function = nullptr;
}

void FiberTasks::spawn(Group& group, std::function<void()> function) {
  const FiberState* state = running_fiber_state;
  if (state == nullptr) {
    Member{&group, std::move(function)}.run(true);
    return;
  }
  FiberTasks& fiber_tasks = state->fiber_tasks;
  WorkerQueue& queue = fiber_tasks.queues_[state->worker];
  {
    const std::scoped_lock lock(queue.mutex);
    queue.members.push_back({&group, std::move(function), state->fiber_task.name,
                             state->fiber_task.step, WorkerSpan::present_account()});
    ++group.unfinished_;
    ++fiber_tasks.unstarted_;
    ++fiber_tasks.members_;
  }
  fiber_tasks.hooks_.wake();
}

void FiberTasks::join(Group& group) {
  if (group.unfinished_ == 0) return;
  FiberState* state = running_fiber_state;
  while (state != nullptr && state->fiber.used_bytes() < most_shared_stack_bytes) {
    std::optional<Member> member = state->fiber_tasks.take_member(state->worker, true, &group);
    if (!member) break;
    ++state->depth;
    member->run(!state->fiber_tasks.is_stopped_);
    --state->depth;
    state->fiber_tasks.note_progress();
    --group.unfinished_;
  }
  await([&] { return group.unfinished_ == 0; });
}

Group::~Group() {
  const bool is_unwinding = std::uncaught_exceptions() > exceptions_at_start_;
  if (is_unwinding) has_failed_ = true;
  FiberTasks::join(*this);
  if (!failure_ || is_unwinding) return;
  const FiberState* state = running_fiber_state;
  if (state == nullptr) std::terminate();
  state->fiber_tasks.fail(*state->fiber_task.name, failure_);
}

void Group::spawn(std::function<void()> function) { FiberTasks::spawn(*this, std::move(function)); }

void Group::wait() {
  FiberTasks::join(*this);
  has_failed_ = false;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  throw_if_stopped(FiberTasks::present());
}

void yield_until(const std::function<bool()>& is_ready) {
  const FiberTasks* fiber_tasks = FiberTasks::present();
  FiberTasks::await([&] {
    throw_if_stopped(fiber_tasks);
    return is_ready();
  });
}

}  // namespace selvage
