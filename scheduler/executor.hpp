#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <thread>

#include "ready_queues.hpp"

namespace selvage {

/// The scheduler: workers that run ready jobs in any order, and test the started ones in between.
/// The thread that creates it is worker 0, and works whenever it waits.
class Executor {
 public:
  /// `prepare` is called first on each worker's thread.
  Executor(int workers, const std::function<void(int)>& prepare,
           std::optional<unsigned> shuffle_seed = std::nullopt);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  /// Opens the graph's next round, as soon as there is room for one.
  void launch(JobGraph& graph, const Step& step);

  /// Works until `done()`. If a job has thrown on any worker, this throws, with the job's name.
  template <class Done>
  void work_until(const Done& done) {
    for (Idleness idleness; !failed_ && !done();) work_once(0, idleness);
    if (failed_) throw_failure();
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Ticket = JobGraph::Ticket;

  struct Idleness {
    std::optional<Clock::time_point> since;
    Clock::time_point last_test;
    std::uint64_t rounds_seen = 0;
  };

  void work_once(int worker, Idleness& idleness);
  void run(const Ticket& ticket, int worker);
  bool test_started_jobs();
  void complete(const Ticket& ticket);
  void make_ready(const Ticket& ticket,
                  ReadyQueues::Priority priority = ReadyQueues::Priority::freed);
  void rest(Idleness& idleness);
  void wake_sleepers();

  template <class Work>
  void guarded(const std::string& name, const Work& work);
  [[noreturn]] void throw_failure();

  ReadyQueues ready_;

  std::mutex started_mutex_;
  std::vector<Ticket> just_started_;
  std::mutex testing_;
  std::vector<Ticket> under_test_;
  std::atomic<int> in_progress_ = 0;

  std::mutex sleep_mutex_;
  std::condition_variable wake_;
  std::atomic<int> sleepers_ = 0;
  std::atomic<std::uint64_t> rounds_finished_ = 0;

  std::atomic<bool> failed_ = false;
  std::mutex failure_mutex_;
  std::string failure_;

  std::vector<std::jthread> threads_;
};

}  // namespace selvage
