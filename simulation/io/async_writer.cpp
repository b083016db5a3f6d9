#include "simulation/io/async_writer.hpp"

namespace selvage {

AsyncWriter::AsyncWriter(const Communicator& ranks) : ranks_(ranks.handle()) {
  if (ranks_.size() == 1 || Communicator::is_concurrent())
    thread_ = std::thread([this] { work(); });
}

AsyncWriter::~AsyncWriter() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void AsyncWriter::on_failure(std::function<void(const std::string&)> tell) {
  const std::scoped_lock lock(mutex_);
  tell_ = std::move(tell);
}

void AsyncWriter::post(std::function<void()> job, std::int64_t bytes) {
  if (!thread_.joinable()) job();
  const std::scoped_lock lock(mutex_);
  if (!thread_.joinable()) {
    ++finished_;
    return;
  }
  jobs_.push_back({std::move(job), bytes});
  held_bytes_ += bytes;
  changed_.notify_all();
}

void AsyncWriter::work() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    Job& job = jobs_.front();  // Adding to a deque moves nothing.
    lock.unlock();
    try {
      job.run();
      job.run = nullptr;
      lock.lock();
      held_bytes_ -= job.bytes;
      ++finished_;
      jobs_.pop_front();
    } catch (const std::exception& error) {
      lock.lock();
      failure_ = error.what();
      if (tell_) tell_(*failure_);
    }
    changed_.notify_all();
  }
}

void AsyncWriter::wait_until(const std::function<bool()>& done) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || done(); });
  if (failure_) throw std::runtime_error(*failure_);
}

void AsyncWriter::wait_until_holding(std::int64_t most_bytes) {
  wait_until([&] { return held_bytes_ <= std::max<std::int64_t>(most_bytes, 0); });
}

void AsyncWriter::wait_for_job(std::int64_t number) {
  wait_until([&] { return finished_ >= number; });
}

void AsyncWriter::try_to_finish(double seconds) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::duration<double>(seconds),
                    [&] { return failure_ || jobs_.empty(); });
}

std::int64_t AsyncWriter::posted() const {
  const std::scoped_lock lock(mutex_);
  return finished_ + std::ssize(jobs_);
}

std::int64_t AsyncWriter::finished() const {
  const std::scoped_lock lock(mutex_);
  return finished_;
}

}  // namespace selvage
