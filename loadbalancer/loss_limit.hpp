#pragma once

#include <algorithm>
#include <cstdint>

namespace selvage {

/// Limits what balancing can lose against the first partition. On noisy cores an even load looks
/// uneven, and a move then leaves smaller blocks for nothing.
class LossLimit {
 public:
  /// Takes the time of a step, and the number of them, since the check before.
  void observe(double seconds, std::int64_t steps) {
    const double time = seconds * static_cast<double>(steps);
    elapsed_ += time;
    if (!is_at_first_) {
      lost_ += time - first_seconds_ * static_cast<double>(steps);
      return;
    }
    // The mean forgets slowly, so that the slow steps which provoke a move do not flatter it.
    constexpr int longest_memory = 64;
    checks_at_first_ = std::min(checks_at_first_ + 1, longest_memory);
    first_seconds_ += (seconds - first_seconds_) / checks_at_first_;
  }
  /// On weighing a move, or on making it.
  void spend(double seconds) { lost_ += seconds; }
  void moved(bool is_to_first) { is_at_first_ = is_to_first; }

  /// A gain that noise could explain needs the time for the move, and for going back.
  bool allows(double gain, double move_seconds) const {
    constexpr double beyond_noise = 0.15;
    constexpr double stake = 0.005;
    return (gain > beyond_noise && lost_ <= most_lost * elapsed_) ||
           lost_ + 2 * move_seconds <= stake * elapsed_;
  }
  bool calls_for_return() const { return !is_at_first_ && lost_ > most_lost * elapsed_; }

 private:
  static constexpr double most_lost = 0.01;

  bool is_at_first_ = true;
  int checks_at_first_ = 0;
  double first_seconds_ = 0;  // a step
  double elapsed_ = 0;
  double lost_ = 0;
};

}  // namespace selvage
