#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace selvage::detail {

/// Finds the fastest of a few ways to launch a kernel, by timing its first launches. It waits for
/// nothing, and all ways give the same bits.
class ShapeTrial {
 public:
  /// Starts a timer, calls the launch, and returns a function that gives the seconds once they are
  /// known, and until then a negative number.
  using Timed = std::function<std::function<double()>(const std::function<void()>& launch)>;

  explicit ShapeTrial(Timed timed) : timed_(std::move(timed)) {}

  /// Calls `launch` with one number below `shapes`, of which 0 is the likeliest to win.
  void launch(int shapes, std::int64_t points, const std::function<void(int)>& launch);

 private:
  struct Run {
    int shape;
    std::int64_t points;
    std::function<double()> seconds;
  };
  void decide();

  Timed timed_;
  std::vector<Run> runs_;
  int best_ = -1;
};

}  // namespace selvage::detail
