#include "simulation/driver/stop_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulation/driver/signals.hpp"

namespace selvage {
namespace {

constexpr double seconds_between_agreements = 0.1;
constexpr double least_seconds_between_scans = 1;
constexpr double run_over_scans = 200;
constexpr double long_step_seconds = 0.25;
constexpr double launchers_grace_seconds = 1;

}  // namespace

StopMonitor::StopMonitor(const Problem& problem, Runtime& runtime, const Archive& archive,
                         const Communicator& ranks, const Stopwatch& since_start)
    : problem_(problem),
      runtime_(runtime),
      archive_(archive),
      ranks_(ranks),
      is_alone_(ranks.size() == 1),
      since_start_(since_start),
      next_checkpoint_(problem.output().wall_checkpoints.next_time),
      last_agreement_(since_start.seconds()) {
  restart_rounds();
}

void StopMonitor::restart_rounds() {
  round_ = std::llround(ranks_.max(runtime_.fused_steps()));
  // What was left until the next agreement becomes whole rounds.
  interval_ = (interval_ - steps_since_ + round_ - 1) / round_ * round_;
  steps_since_ = 0;
}

StopMonitor::Events StopMonitor::own_events(double now, double pace) const {
  const OutputRules& output = problem_.output();
  const double limit = problem_.time().wall_seconds;
  const double interval = automatic_checkpoint_interval(
      now, archive_.checkpoint_seconds(), !is_alone_ && pace > launchers_grace_seconds);
  const bool is_non_finite = archive_.non_finite_reduction() && !has_called_for_scan_;
  return {Signals::received(),
          limit > 0 && now >= limit,
          output.wall_checkpoints.interval > 0 && now >= next_checkpoint_,
          now >= next_scan_ || is_non_finite,
          output.automatic_checkpoints && now - last_automatic_ >= interval &&
              archive_.seconds_since_restart_point() >= interval,
          Signals::take_warning(),
          limit > 0 && now + 2 * pace >= limit};
}

void StopMonitor::agree(Events& events, double pace) {
  const double wanted =
      std::min(seconds_between_agreements / pace, 2.0 * static_cast<double>(interval_));
  const std::array flags{&events.out_of_wall_time,
                         &events.checkpoint,
                         &events.scan,
                         &events.automatic_checkpoint,
                         &events.may_be_killed,
                         &events.nears_wall_time,
                         &has_long_steps_};
  std::array<std::int64_t, flags.size() + 2> agreed{events.signal, -std::llround(wanted)};
  for (std::size_t n = 0; n < flags.size(); ++n) agreed[n + 2] = *flags[n] ? 1 : 0;
  runtime_.agree_on_max(agreed);
  for (std::size_t n = 0; n < flags.size(); ++n) *flags[n] = agreed[n + 2] != 0;
  events.signal = static_cast<int>(agreed[0]);
  steps_since_ = 0;
  interval_ = std::max<std::int64_t>(-agreed[1] / round_, 1) * round_;
}

StopMonitor::Events StopMonitor::events(std::int64_t step, bool pauses) {
  if (!is_alone_ && ++steps_since_ < interval_ && !pauses) return {};
  // Long steps gain little by overlapping, and a signal would have to wait for all under way.
  if (has_long_steps_ && round_ == 1) runtime_.wait(step);
  const double now = since_start_.seconds();
  const double pace = (now - std::exchange(last_agreement_, now)) /
                      static_cast<double>(std::max<std::int64_t>(steps_since_, 1));
  if (std::exchange(has_stepped_, true)) has_long_steps_ = pace > long_step_seconds;
  Events events = own_events(now, pace);
  has_called_for_scan_ = archive_.non_finite_reduction().has_value();
  if (!is_alone_) agree(events, pace);
  if (events.automatic_checkpoint) last_automatic_ = now;
  if (events.checkpoint) {
    // Another rank's clock may be a little ahead, and this one must not call for it again.
    const double interval = problem_.output().wall_checkpoints.interval;
    next_checkpoint_ +=
        (std::floor(std::max(now - next_checkpoint_, 0.0) / interval) + 1) * interval;
  }
  return events;
}

void StopMonitor::scan_took(double seconds) {
  next_scan_ =
      since_start_.seconds() + std::max(least_seconds_between_scans, run_over_scans * seconds);
}

}  // namespace selvage
