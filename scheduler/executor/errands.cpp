#include "scheduler/executor/errands.hpp"

#include <algorithm>
#include <thread>

#include "scheduler/executor/fiber.hpp"

namespace selvage {

struct Strand {
  Strand(Errands& owner, int its_worker) : errands(owner), worker(its_worker) {}

  Errands& errands;
  int worker;
  Errand errand;
  std::exception_ptr thrown;  ///< By the errand, or into it.
  int depth = 0;
  WorkerSpan* span = nullptr;
  const std::function<bool()>* is_ready = nullptr;
  Fiber fiber{[this] {
    try {
      errand.work(worker);
    } catch (...) {
      thrown = std::current_exception();
    }
    errand.work = nullptr;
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

/// Between two jobs a worker asks only so many of its waiting errands, in turn.
constexpr std::size_t most_asked_at_once = 32;
constexpr std::size_t most_spare_strands = 32;
/// Beyond this depth, the members of a group get stacks of their own.
constexpr std::size_t most_shared_stack_bytes = Fiber::stack_bytes / 8;

thread_local Strand* running_strand = nullptr;

bool goes_later(const Errand& one, const Errand& other) { return one.order > other.order; }

void throw_if_stopped(const Errands* errands) {
  if (errands != nullptr && errands->is_stopped()) throw std::runtime_error("the run has ended");
}

}  // namespace

Errands::Errands(int workers, std::optional<unsigned> shuffle_seed, Hooks hooks)
    : hooks_(std::move(hooks)), desks_(workers) {
  if (shuffle_seed) shuffler_.emplace(*shuffle_seed);
}

Errands::~Errands() = default;

void Errands::post(Errand errand) {
  {
    const std::scoped_lock lock(mutex_);
    if (shuffler_) errand.order = {false, 0, (*shuffler_)()};
    posted_.push_back(std::move(errand));
    std::push_heap(posted_.begin(), posted_.end(), goes_later);
    ++unstarted_;
  }
  hooks_.wake();
}

const std::string* Errands::lasting(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  return &*names_.insert(name).first;
}

std::vector<std::pair<std::int64_t, std::string>> Errands::waiting() {
  std::vector<std::pair<std::int64_t, std::string>> all;
  for (Desk& desk : desks_) {
    const std::scoped_lock lock(desk.mutex);
    for (const auto& strand : desk.waiting) {
      all.emplace_back(strand->errand.step, *strand->errand.name);
    }
  }
  return all;
}

/// This comes before an errand is taken: one that then found no stack would be awaited for ever.
void Errands::reserve_strand(int worker) {
  Desk& desk = desks_[worker];
  if (desk.spare.empty()) desk.spare.push_back(std::make_unique<Strand>(*this, worker));
}

Strand* Errands::begin(Errand errand, int worker) {
  reserve_strand(worker);
  Desk& desk = desks_[worker];
  desk.running = std::move(desk.spare.back());
  desk.spare.pop_back();
  desk.running->errand = std::move(errand);
  return desk.running.get();
}

Strand* Errands::take_woken(Desk& desk) {
  for (std::size_t asked = 0; asked < std::min(desk.waiting.size(), most_asked_at_once); ++asked) {
    // Backwards, since in a nest of groups the newest ends first.
    if (desk.next_to_ask == 0 || desk.next_to_ask > desk.waiting.size()) {
      desk.next_to_ask = desk.waiting.size();
    }
    const auto strand = desk.waiting.begin() + static_cast<std::ptrdiff_t>(--desk.next_to_ask);
    if (!(*strand)->may_go_on()) continue;
    const std::scoped_lock lock(desk.mutex);
    desk.running = std::move(*strand);
    desk.waiting.erase(strand);
    return desk.running.get();
  }
  return nullptr;
}

std::optional<Errands::Member> Errands::take_member(int worker, bool newest,
                                                    const Group* of_group) {
  Desk& desk = desks_[worker];
  const std::scoped_lock lock(desk.mutex);
  if (desk.members.empty()) return std::nullopt;
  Member& end = newest ? desk.members.back() : desk.members.front();
  if (of_group != nullptr && end.group != of_group) return std::nullopt;
  Member member = std::move(end);
  newest ? desk.members.pop_back() : desk.members.pop_front();
  --members_;
  --unstarted_;
  return member;
}

Strand* Errands::take_started(int worker) {
  if (Strand* strand = take_woken(desks_[worker])) return strand;
  for (int distance = 0; distance < workers() && members_ > 0; ++distance) {
    reserve_strand(worker);
    std::optional<Member> taken = take_member((worker + distance) % workers(), distance == 0);
    if (!taken) continue;
    Errand errand{nullptr, taken->name, taken->step};
    errand.work = [this, member = std::move(*taken)](int runner) mutable {
      std::atomic<int>& unfinished = member.group->unfinished_;
      {
        const WorkerSpan span(member.account, runner);
        member.run(!is_stopped_);
      }
      --unfinished;
    };
    return begin(std::move(errand), worker);
  }
  return nullptr;
}

Strand* Errands::take_posted(int worker) {
  if (unstarted_ <= members_) return nullptr;
  reserve_strand(worker);
  const std::scoped_lock lock(mutex_);
  if (posted_.empty()) return nullptr;
  std::pop_heap(posted_.begin(), posted_.end(), goes_later);
  Strand* strand = begin(std::move(posted_.back()), worker);
  posted_.pop_back();
  --unstarted_;
  return strand;
}

const Errand& Errands::errand_of(const Strand& strand) { return strand.errand; }

void Errands::run(Strand& strand) {
  running_strand = &strand;
  if (strand.span != nullptr) strand.span->go_on();
  std::swap(strand.span, WorkerSpan::innermost());
  const bool has_ended = strand.fiber.resume();
  std::swap(strand.span, WorkerSpan::innermost());
  if (strand.span != nullptr) strand.span->pause();
  running_strand = nullptr;

  Desk& desk = desks_[strand.worker];
  if (!has_ended) {
    const std::scoped_lock lock(desk.mutex);
    desk.waiting.push_back(std::move(desk.running));
    return;
  }
  if (desk.spare.size() < most_spare_strands) desk.spare.push_back(std::move(desk.running));
  strand.pass_on_exception();
}

Errands* Errands::present() {
  return running_strand != nullptr ? &running_strand->errands : nullptr;
}

const Strand* Errands::present_strand() { return running_strand; }
int Errands::present_depth() { return running_strand == nullptr ? 0 : running_strand->depth; }

void Errands::await(const std::function<bool()>& is_ready) {
  Strand* strand = running_strand;
  if (strand == nullptr) {
    while (!is_ready()) std::this_thread::yield();
    return;
  }
  if (is_ready()) return;
  strand->is_ready = &is_ready;
  strand->fiber.suspend();
  strand->pass_on_exception();
}

void Errands::Member::run(bool is_wanted) {
  try {
    if (is_wanted && !group->has_failed_) function();
  } catch (...) {
    if (!group->has_failed_.exchange(true)) group->failure_ = std::current_exception();
  }
  function = nullptr;
}

void Errands::spawn(Group& group, std::function<void()> function) {
  const Strand* strand = running_strand;
  if (strand == nullptr) {
    Member{&group, std::move(function)}.run(true);
    return;
  }
  Errands& errands = strand->errands;
  Desk& desk = errands.desks_[strand->worker];
  {
    const std::scoped_lock lock(desk.mutex);
    desk.members.push_back({&group, std::move(function), strand->errand.name, strand->errand.step,
                            WorkerSpan::present_account()});
    ++group.unfinished_;
    ++errands.unstarted_;
    ++errands.members_;
  }
  errands.hooks_.wake();
}

void Errands::join(Group& group) {
  if (group.unfinished_ == 0) return;
  Strand* strand = running_strand;
  while (strand != nullptr && strand->fiber.used_bytes() < most_shared_stack_bytes) {
    std::optional<Member> member = strand->errands.take_member(strand->worker, true, &group);
    if (!member) break;
    ++strand->depth;
    member->run(!strand->errands.is_stopped_);
    --strand->depth;
    strand->errands.note_progress();
    --group.unfinished_;
  }
  await([&] { return group.unfinished_ == 0; });
}

Group::~Group() {
  const bool is_unwinding = std::uncaught_exceptions() > exceptions_at_start_;
  if (is_unwinding) has_failed_ = true;
  Errands::join(*this);
  if (!failure_ || is_unwinding) return;
  const Strand* strand = running_strand;
  if (strand == nullptr) std::terminate();
  strand->errands.fail(*strand->errand.name, failure_);
}

void Group::spawn(std::function<void()> function) { Errands::spawn(*this, std::move(function)); }

void Group::wait() {
  Errands::join(*this);
  has_failed_ = false;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  throw_if_stopped(Errands::present());
}

void yield_until(const std::function<bool()>& is_ready) {
  const Errands* errands = Errands::present();
  Errands::await([&] {
    throw_if_stopped(errands);
    return is_ready();
  });
}

}  // namespace selvage
