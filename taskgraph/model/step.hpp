#pragma once

#include <cstdint>

namespace selvage {

/// What one run of a plan is told.
struct Step {
  std::int64_t number = 0;
  double time = 0;  ///< At its start.
  double dt = 0;
  /// The round runs this many steps of that size, if its graph can.
  int count = 1;
  bool timed = false;
  std::int64_t round = 0;  ///< The graph sets it.

  int side() const { return static_cast<int>(number % 2); }
  Step next() const { return {number + 1, time + dt, dt, count - 1, timed, round}; }
};

}  // namespace selvage
