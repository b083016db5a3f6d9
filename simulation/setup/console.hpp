// What a run tells its user. The caller sees to it that only one rank speaks.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "core/settings/time_rules.hpp"
#include "core/util/stopwatch.hpp"

namespace selvage {

/// To standard output.
void say(std::string_view line);
/// These go to standard error, with each line of `text` marked.
void notify(std::string_view text);
void warn(std::string_view text);
void report_error(std::string_view text);

/// Such as "35 ms" or "2 h 05 min".
std::string format_duration(double seconds);
/// Such as "1 patch" or "8 patches".
std::string count_of(std::int64_t count, std::string_view noun);

/// Prints the step, the time and the time left: often at first, then twice a minute.
class Progress {
 public:
  /// The run starts after this step.
  Progress(const TimeRules& rules, std::int64_t step, double time);
  void update(std::int64_t step, double time, double dt);

 private:
  /// Until the first of the run's limits, at this pace; infinite if it has none.
  double seconds_left(std::int64_t step, double time, double elapsed) const;

  const TimeRules& rules_;
  std::int64_t first_step_;
  double first_time_;
  Stopwatch watch_;
  double next_line_ = 0;
};

/// Prints how far some long work within a step has come: first after five seconds, then ever less
/// often, and at its end if it took a second. Any thread may call.
class WorkProgress {
 public:
  /// The line to print, if one is due. `now` is in seconds.
  std::optional<std::string> line(const std::string& what, double fraction, double now);

 private:
  std::mutex mutex_;
  std::string what_;
  double start_ = 0;
  double next_line_ = 0;
};

}  // namespace selvage
