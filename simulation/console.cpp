#include "console.hpp"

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

double Progress::seconds_left(const TimeRules& rules, std::int64_t step, double time,
                              double elapsed) {
  double done = 0;
  if (rules.end > 0) done = (time - rules.start) / (rules.end - rules.start);
  if (rules.last_step > 0) {
    done = std::max(done, static_cast<double>(step) / static_cast<double>(rules.last_step));
  }
  if (rules.wall_seconds > 0) done = std::max(done, elapsed / rules.wall_seconds);
  if (done == 0) return std::numeric_limits<double>::infinity();
  return elapsed * std::max(1 / done - 1, 0.0);
}

void Progress::update(std::int64_t step, double time, double dt) {
  const double elapsed = watch_.seconds();
  if (elapsed < next_line_) return;
  next_line_ = elapsed + std::clamp(elapsed / 4, 1.0, 30.0);
  const double left = seconds_left(rules_, step, time, elapsed);
  say(fmt::format("step {:<8} time {:<12.6g} dt {:<12.6g} {}", step, time, dt,
                  std::isinf(left) ? "no end set" : format_duration(left) + " left"));
}

}  // namespace selvage
