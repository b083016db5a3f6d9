// Whether a move is worth its while.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace selvage {

/// Tells a lasting overload of one processor from noise: the smaller it is, the longer it must
/// last.
class OverloadGauge {
 public:
  /// Takes the load over the mean at each check. The last 6 must all exceed it by `threshold`, or
  /// the last 3 by twice that, and so on; one alone never counts.
  bool is_overloaded(double relative_load, double threshold) {
    constexpr int patience = 6;
    excesses_.insert(excesses_.begin(), relative_load - 1);
    if (std::ssize(excesses_) > patience) excesses_.pop_back();
    double least = excesses_.front();
    for (int checks = 2; checks <= std::ssize(excesses_); ++checks) {
      least = std::min(least, excesses_[checks - 1]);
      if (least * checks > patience * threshold) return true;
    }
    return false;
  }

 private:
  std::vector<double> excesses_;  // newest first
};

struct Prospect {
  double gain;  ///< The share of a step's time that the move would save.
  double step_seconds;
  double move_seconds;
  std::int64_t steps_since_move;
  double steps_left;

  /// A new partition is expected to last as long as this one has.
  bool repays(double threshold) const {
    const double horizon = std::min(static_cast<double>(steps_since_move), steps_left);
    return gain > threshold && gain * step_seconds * horizon > move_seconds;
  }
};

}  // namespace selvage
