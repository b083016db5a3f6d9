// What a run tells its user. The caller sees to it that only one rank speaks.
#pragma once

#include <string>

#include "stopwatch.hpp"
#include "time_rules.hpp"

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
  explicit Progress(const TimeRules& rules) : rules_(rules) {}
  void update(std::int64_t step, double time, double dt);

  /// The seconds until the first of the run's limits, at this pace; infinite if it has none.
  static double seconds_left(const TimeRules& rules, std::int64_t step, double time,
                             double elapsed);

 private:
  const TimeRules& rules_;
  Stopwatch watch_;
  double next_line_ = 0;
};

}  // namespace selvage
