#pragma once

#include <selvage/input.hpp>

#include <filesystem>

namespace selvage {

/// Picks the steps at which something recurs, by simulated time or by step number, as Uintah does.
class Recurrence {
 public:
  /// Never.
  Recurrence() = default;
  static Recurrence by_time(double interval, double first) { return {interval, first, 0, 0}; }
  static Recurrence by_steps(std::int64_t interval, std::int64_t first) {
    return {0, 0, interval, first};
  }

  bool enabled() const { return time_interval_ > 0 || step_interval_ > 0; }
  /// Whether the step that has just ended at `time` is one. Ask once for each step, in order.
  bool due(std::int64_t step, double time);
  /// Zero if it does not recur by time.
  double next_time() const { return next_time_; }

 private:
  Recurrence(double time_interval, double next_time, std::int64_t step_interval,
             std::int64_t first_step)
      : time_interval_(time_interval),
        next_time_(time_interval > 0 ? next_time : 0),
        step_interval_(step_interval),
        first_step_(first_step) {}

  double time_interval_ = 0;
  double next_time_ = 0;
  std::int64_t step_interval_ = 0;
  std::int64_t first_step_ = 0;
};

/// The <DataArchiver> block.
struct OutputRules {
  struct Saved {
    std::string label;
    Input element;
  };

  std::filesystem::path filebase;
  std::vector<Saved> saved;
  Recurrence outputs;
  Recurrence checkpoints;  ///< None is written, but steps land on their times as in Uintah.
  bool initial_step = false;
  bool last_step = false;
  bool single_precision = false;

  bool step_column = false;  ///< This and the rest are about the .dat files.
  bool time_column = true;
  std::int64_t line_interval = 1;
  std::int64_t line_phase = 0;
};

OutputRules read_output_rules(const Input& archiver);

}  // namespace selvage
