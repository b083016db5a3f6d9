#include "simulation/setup/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <limits>

namespace selvage {
namespace {

void complain(std::string_view kind, std::string_view text) {
  std::string lines;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    lines += fmt::format("selvage: {}: {}\n", kind, text.substr(start, end - start));
    start = end + 1;
  }
  std::cerr << lines << std::flush;
}

}  // namespace

void say(std::string_view line) { std::cout << line << '\n' << std::flush; }
void notify(std::string_view text) { complain("notice", text); }
void warn(std::string_view text) { complain("warning", text); }
void report_error(std::string_view text) { complain("error", text); }

std::string format_duration(double seconds) {
  if (seconds < 0.9995e-3) return fmt::format("{:.3g} us", seconds * 1e6);
  if (seconds < 0.9995) return fmt::format("{:.3g} ms", seconds * 1e3);
  if (seconds < 120) return fmt::format("{:.3g} s", seconds);
  const double minutes = std::round(seconds / 60);
  if (minutes < 120) return fmt::format("{:.0f} min", minutes);
  return fmt::format("{:.0f} h {:02.0f} min", std::floor(minutes / 60), std::fmod(minutes, 60));
}

std::string count_of(std::int64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  return fmt::format("{} {}{}", count, noun, noun.ends_with("ch") ? "es" : "s");
}

Progress::Progress(const TimeRules& rules, std::int64_t step, double time)
    : rules_(rules), first_step_(step), first_time_(time) {}

double Progress::seconds_left(std::int64_t step, double time, double elapsed) const {
  double done = 0;
  if (rules_.end > 0) done = (time - first_time_) / (rules_.end - first_time_);
  if (rules_.last_step > 0) {
    done = std::max(done, static_cast<double>(step - first_step_) /
                              static_cast<double>(rules_.last_step - first_step_));
  }
  if (rules_.wall_seconds > 0) done = std::max(done, elapsed / rules_.wall_seconds);
  if (done == 0) return std::numeric_limits<double>::infinity();
  return elapsed * std::max(1 / done - 1, 0.0);
}

void Progress::update(std::int64_t step, double time, double dt) {
  const double elapsed = watch_.seconds();
  if (elapsed < next_line_) return;
  next_line_ = elapsed + std::clamp(elapsed / 4, 1.0, 30.0);
  const double left = seconds_left(step, time, elapsed);
  say(fmt::format("step {:<8} time {:<12.6g} dt {:<12.6g} {}", step, time, dt,
                  std::isinf(left) ? "no end set" : format_duration(left) + " left"));
}

std::optional<std::string> WorkProgress::line(const std::string& what, double fraction,
                                              double now) {
  constexpr double least_gap = 5;
  const std::scoped_lock lock(mutex_);
  if (what != what_ || fraction == 0) {
    what_ = what;
    start_ = now;
    next_line_ = least_gap;
  }
  const double elapsed = now - start_;
  if (elapsed < (fraction < 1 ? next_line_ : 1)) return std::nullopt;
  next_line_ = elapsed + std::clamp(elapsed / 4, least_gap, 30.0);
  return fmt::format("{}: {:.0f}% after {}", what, 100 * fraction, format_duration(elapsed));
}

}  // namespace selvage
