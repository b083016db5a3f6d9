#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace selvage {

/// Threads that help one caller with its loops, and sleep in between.
class ThreadPool {
 public:
  /// Without helpers, the caller does all the work.
  ThreadPool() = default;
  /// Each helper first calls `pin` with its number, which counts from 1.
  ThreadPool(int helpers, const std::function<void(int)>& pin);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() = default;

  /// One without helpers, which any thread may use.
  static ThreadPool& serial();

  bool has_helpers() const { return !helpers_.empty(); }
  /// With the caller.
  std::size_t size() const { return helpers_.size() + 1; }
  /// Calls `body` for each number below `count`, and passes on an exception from any call.
  void for_each(std::size_t count, const std::function<void(std::size_t)>& body);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable is_done_;
  const std::function<void(std::size_t)>* body_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_ = 0;
  int working_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> helpers_;
};

}  // namespace selvage
