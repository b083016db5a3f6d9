/// @file
/// How a general task or a flow task waits without blocking its thread.
///
/// The task resumes on the same thread, but other tasks have run there meanwhile. So it must hold
/// no lock and rely on no `thread_local` value across a wait.
#pragma once

#include <atomic>
#include <exception>
#include <functional>

namespace selvage {

/// Functions that run concurrently on the rank's cores. They may have groups of their own. Outside
/// a task, each runs as soon as it is spawned.
class Group {
 public:
  Group() = default;
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  /// Waits for the functions. An exception that no `wait` has rethrown ends the run.
  ~Group();

  /// Adds a function. Only the task that owns the group, and the group's functions, may call it.
  void spawn(std::function<void()> function);
  /// Returns when all functions have ended. If one throws, those not yet started are skipped, and
  /// this rethrows the exception. The group can then be used again.
  void wait();

 private:
  friend class FiberTasks;

  std::atomic<int> unfinished_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

/// Lets the thread do other work until `is_ready()` returns true, after which it is not called
/// again. It should be quick, such as a test of a message or of a device's event.
void yield_until(const std::function<bool()>& is_ready);

}  // namespace selvage
