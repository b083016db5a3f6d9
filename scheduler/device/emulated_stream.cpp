#include "scheduler/device/emulated_stream.hpp"

namespace selvage {

EmulatedStream::EmulatedStream() : thread_([this] { serve(); }) {}

EmulatedStream::~EmulatedStream() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  more_work_.notify_one();
  thread_.join();
}

std::uint64_t EmulatedStream::submit(Operation operation) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(operation));
  more_work_.notify_one();
  return ++submitted_;
}

bool EmulatedStream::has_done(std::uint64_t count) const {
  const bool is_done = done_ >= count;
  if (failed_) throw std::runtime_error(failure_);
  return is_done;
}

void EmulatedStream::await(std::uint64_t count) const {
  std::unique_lock lock(mutex_);
  progress_.wait(lock, [&] { return done_ >= count; });
  if (failed_) throw std::runtime_error(failure_);
}

void EmulatedStream::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    more_work_.wait(lock, [&] { return closing_ || !waiting_.empty(); });
    if (waiting_.empty()) return;
    Operation operation = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    try {
      if (!failed_) operation();
    } catch (const std::exception& error) {
      failure_ = error.what();
      failed_ = true;
    } catch (...) {
      failure_ = "an exception of unknown type";
      failed_ = true;
    }
    operation = nullptr;
    lock.lock();
    ++done_;
    progress_.notify_all();
  }
}

}  // namespace selvage
