#pragma once

#include <utility>

#include "core/util/stopwatch.hpp"
#include "scheduler/profile/timeline.hpp"
#include "taskgraph/model/step.hpp"

namespace selvage {

/// What a worker's time is put down to. Without a timeline, it is not timed.
struct Account {
  Timeline* timeline = nullptr;
  std::int64_t step = 0;
  int label = 0;
  const Node* node = nullptr;
};

/// Adds the time until it goes to a worker's lane, if the step is timed.
class WorkerSpan {
 public:
  WorkerSpan(const Account& account, int worker) : account_(account), worker_(worker) {
    if (account_.timeline == nullptr) return;
    outer_ = std::exchange(innermost(), this);
    go_on();
  }
  WorkerSpan(Timeline& timeline, const Step& step, int label, int worker,
             const Node* node = nullptr)
      : WorkerSpan({step.timed ? &timeline : nullptr, step.number, label, node}, worker) {}
  WorkerSpan(const WorkerSpan&) = delete;
  WorkerSpan& operator=(const WorkerSpan&) = delete;
  ~WorkerSpan() {
    if (account_.timeline == nullptr) return;
    innermost() = outer_;
    pause();
  }

  /// On the calling thread's present stack, or null.
  static WorkerSpan*& innermost() {
    thread_local WorkerSpan* span = nullptr;
    return span;
  }
  static Account present_account() {
    return innermost() != nullptr ? innermost()->account_ : Account{};
  }

  /// A task that waits is not timed in between.
  void pause() const {
    account_.timeline->add(
        {begin_, seconds_now(), account_.step, account_.label, host, worker_, account_.node});
  }
  void go_on() { begin_ = seconds_now(); }

 private:
  Account account_;
  int worker_;
  double begin_ = 0;
  WorkerSpan* outer_ = nullptr;
};

}  // namespace selvage
