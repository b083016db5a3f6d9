// How a task waits without holding up its thread. General tasks and inserted tasks may use both.
//
// A task goes on where it left off, on the same thread, but other tasks have run there meanwhile.
// So it must hold no lock and rely on no thread_local value across a wait.
#pragma once

#include <atomic>
#include <exception>
#include <functional>

namespace selvage {

/// Functions that run side by side on the rank's cores. They may have groups of their own.
/// Outside a task, each runs when it is spawned.
class Group {
 public:
  Group() = default;
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  /// It waits too. An exception that no `wait` has passed on ends the run.
  ~Group();

  /// For the task that has the group, and for the group's own functions.
  void spawn(std::function<void()> function);
  /// Returns when all have ended. If one throws, those not yet started are dropped, and this throws
  /// the same. The group can then be used again.
  void wait();

 private:
  friend class Errands;

  std::atomic<int> unfinished_ = 0;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  int exceptions_at_start_ = std::uncaught_exceptions();
};

/// Lets the thread do other work until `is_ready()`, which should be quick: a test of a message or
/// of a device's event. It is not called again once it has said yes.
void yield_until(const std::function<bool()>& is_ready);

}  // namespace selvage
