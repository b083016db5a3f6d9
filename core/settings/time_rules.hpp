#pragma once

#include <selvage/input.hpp>

namespace selvage {

/// The <Time> block: when a run stops, and how a proposed step size is clamped.
struct TimeRules {
  /// A bound on the step size. Zero turns it off.
  struct Clamp {
    double value = 0;
    bool asks_for_output = false;
    bool asks_for_checkpoint = false;
  };
  struct Choice {
    double dt;
    bool raised = false;  ///< The proposal was below `delt_min`.
    bool asks_for_output = false;
    bool asks_for_checkpoint = false;
    double unshortened = dt;  ///< Before it was fitted to a landing or to the end.
  };

  double start = 0;
  double end = 0;  ///< Zero: no limit, as for the next two.
  std::int64_t last_step = 0;
  double wall_seconds = 0;

  double multiplier = 1;
  Clamp smallest;
  Clamp largest;
  Clamp initial;
  Clamp growth;
  double initial_until = 0;
  bool end_exactly = false;
  bool land_on_outputs = false;
  double restart_step = 0;  ///< If not zero, the size of the first step after a restart.

  /// The size of the step from `time`, where `step` has ended. `previous` is that one's unshortened
  /// size, and `landing` the next time at which something is written.
  Choice choose(double proposal, double time, double previous, double landing,
                std::int64_t step = 0) const;

  /// How far rounding may have taken `time`, a sum of so many steps, from its exact value. Times
  /// that differ by no more are the same time.
  double rounding(std::int64_t step, double time) const;

  bool finished(std::int64_t step, double time) const {
    return (end > 0 && time + rounding(step, time) >= end) || (last_step > 0 && step >= last_step);
  }
};

TimeRules read_time_rules(const Input& time);

}  // namespace selvage
