#pragma once

#include "simulation/driver/archive.hpp"

namespace selvage {

/// Watches signals and the wall clock, and gives all ranks the same events at the same step.
/// Several ranks agree about ten times a second, so that it costs short steps nothing.
class StopMonitor {
 public:
  struct Events {
    int signal = 0;
    bool out_of_wall_time = false;
    bool checkpoint = false;
    bool scan = false;  ///< It is time to look for values that are not finite.
    bool automatic_checkpoint = false;
    bool may_be_killed = false;    ///< The launcher has given its warning.
    bool nears_wall_time = false;  ///< The next step may well reach `max_wall_time`.
  };

  StopMonitor(const Problem& problem, Runtime& runtime, const Archive& archive,
              const Communicator& ranks, const Stopwatch& since_start);

  /// Call once after each step is submitted, on all ranks. If the run `pauses` there anyway, they
  /// agree at once, which keeps later agreements between rounds of fused steps.
  Events events(std::int64_t step, bool pauses);
  /// Whether a pause now would break up no round of fused steps.
  bool is_between_rounds() const { return steps_since_ % round_ == 0; }
  /// Call on all ranks when the plans have changed.
  void restart_rounds();
  /// Scans are spaced so that they take under 1% of a run.
  void scan_took(double seconds);

 private:
  Events own_events(double now, double pace) const;
  void agree(Events& events, double pace);

  const Problem& problem_;
  Runtime& runtime_;
  const Archive& archive_;
  const Communicator& ranks_;
  bool is_alone_;
  Stopwatch since_start_;
  double next_checkpoint_;
  double next_scan_ = 0;
  double last_automatic_ = 0;   // when it was called for: it may have been left out
  bool has_long_steps_ = true;  // until one has been timed
  bool has_stepped_ = false;
  bool has_called_for_scan_ = false;  // because of a reduction

  std::int64_t round_ = 1;  // Agreeing within a round of fused steps would break it up.
  std::int64_t interval_ = 1;
  std::int64_t steps_since_ = 0;  // the last agreement
  double last_agreement_;
};

}  // namespace selvage
