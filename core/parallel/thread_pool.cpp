#include "core/parallel/thread_pool.hpp"

#include <utility>

namespace selvage {

ThreadPool::ThreadPool(int helpers, const std::function<void(int)>& pin) {
  for (int number = 1; number <= helpers; ++number) {
    helpers_.emplace_back([this, pin, number](const std::stop_token& stop) {
      if (pin) pin(number);
      std::unique_lock lock(mutex_);
      while (has_work_.wait(lock, stop, [this] { return next_ < count_; })) {
        ++working_;
        lock.unlock();
        work();
        lock.lock();
        if (--working_ == 0) is_done_.notify_one();
      }
    });
  }
}

ThreadPool& ThreadPool::serial() {
  static ThreadPool pool;
  return pool;
}

void ThreadPool::work() {
  try {
    for (std::size_t number = next_++; number < count_; number = next_++) (*body_)(number);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
    next_ = count_;
  }
}

void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (!has_helpers() || count <= 1) {
    for (std::size_t number = 0; number < count; ++number) body(number);
    return;
  }
  std::unique_lock lock(mutex_);
  body_ = &body;
  count_ = count;
  next_ = 0;
  lock.unlock();
  has_work_.notify_all();
  work();
  lock.lock();
  is_done_.wait(lock, [this] { return working_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace selvage
