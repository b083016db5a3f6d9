#pragma once

#include <algorithm>
#include <thread>

#include "core/util/stopwatch.hpp"

namespace selvage {

/// For a thread that shares its core. The pauses are a tenth of the wait so far, up to 10 ms.
template <class Condition>
void poll_until(const Condition& holds) {
  constexpr double least_pause = 1e-4;
  for (const Stopwatch watch; !holds();) {
    const double pause = std::min(watch.seconds() / 10, 1e-2);
    if (pause < least_pause) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::duration<double>(pause));
    }
  }
}

}  // namespace selvage
