#pragma once

#include "scheduler/runtime.hpp"
#include "simulation/io/async_writer.hpp"

namespace selvage {

/// A thread that says what its rank is waiting for, when nothing has finished for `patience`
/// seconds, and again each time that wait has doubled. It ends nothing: a task may just be long.
class Watchdog {
 public:
  Watchdog(const Runtime& runtime, const AsyncWriter& async_writer, double patience);

 private:
  void watch(const std::stop_token& stop) const;

  const Runtime& runtime_;
  const AsyncWriter& async_writer_;
  double patience_;
  std::jthread thread_;
};

}  // namespace selvage
