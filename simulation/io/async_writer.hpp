#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "core/parallel/communicator.hpp"

namespace selvage {

/// The one thread that writes files, job by job, while the steps go on. All ranks post jobs that
/// make the same collective calls. If MPI takes one thread at a time, a job runs as it is posted.
class AsyncWriter {
 public:
  /// Its thread may use the cores that the calling thread may use now.
  explicit AsyncWriter(const Communicator& ranks);
  AsyncWriter(const AsyncWriter&) = delete;
  AsyncWriter& operator=(const AsyncWriter&) = delete;
  ~AsyncWriter();

  /// For the jobs alone.
  const Communicator& ranks() const { return ranks_; }
  /// The first job that throws is the last to run. `tell` gets its message on the writer thread.
  void on_failure(std::function<void(const std::string&)> tell);

  /// `bytes` is the memory that the job holds.
  void post(std::function<void()> job, std::int64_t bytes = 0);
  /// These two throw if a job has failed.
  void wait_until_holding(std::int64_t most_bytes);
  void wait_for_job(std::int64_t number);
  void finish() { wait_for_job(posted()); }
  /// For a run that has failed, whose other ranks may never join in.
  void try_to_finish(double seconds);

  /// Jobs count from 1.
  std::int64_t posted() const;
  std::int64_t finished() const;

 private:
  struct Job {
    std::function<void()> run;
    std::int64_t bytes;
  };

  void work();
  void wait_until(const std::function<bool()>& done);

  Communicator ranks_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> jobs_;  // The first may be running.
  std::int64_t held_bytes_ = 0;
  std::int64_t finished_ = 0;
  bool closing_ = false;
  std::optional<std::string> failure_;
  std::function<void(const std::string&)> tell_;
  std::thread thread_;
};

}  // namespace selvage
