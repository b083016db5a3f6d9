#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace selvage {

/// Runs operations in order on a thread of its own. After one throws, the rest are skipped.
class EmulatedStream {
 public:
  using Operation = std::function<void()>;

  EmulatedStream();
  EmulatedStream(const EmulatedStream&) = delete;
  EmulatedStream& operator=(const EmulatedStream&) = delete;
  /// Runs what is left.
  ~EmulatedStream();

  /// Returns how many operations have been submitted, with this one.
  std::uint64_t submit(Operation operation);
  /// Whether that many are done. It throws what an operation threw.
  bool has_done(std::uint64_t count) const;
  void await(std::uint64_t count) const;

 private:
  void serve();

  mutable std::mutex mutex_;
  std::condition_variable more_work_;
  mutable std::condition_variable progress_;
  std::deque<Operation> waiting_;
  std::uint64_t submitted_ = 0;
  std::atomic<std::uint64_t> done_ = 0;
  std::atomic<bool> failed_ = false;
  std::string failure_;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace selvage
