#include "lookout.hpp"

#include <algorithm>
#include <cmath>

#include "signals.hpp"

namespace selvage {
namespace {

constexpr double seconds_between_conferences = 0.1;
constexpr double least_seconds_between_scans = 1;
constexpr double run_over_scans = 200;

}  // namespace

Lookout::Lookout(const Problem& problem, Runtime& runtime, const Communicator& ranks,
                 const Stopwatch& since_start)
    : problem_(problem),
      runtime_(runtime),
      ranks_(ranks),
      is_alone_(ranks.size() == 1),
      since_start_(since_start),
      next_checkpoint_(problem.output().wall_checkpoints.next_time),
      last_conference_(since_start.seconds()) {
  restart_rounds();
}

void Lookout::restart_rounds() {
  round_ = std::llround(ranks_.max(runtime_.fused_steps()));
  // What was left until the next conference becomes whole rounds.
  interval_ = (interval_ - steps_since_ + round_ - 1) / round_ * round_;
  steps_since_ = 0;
}

Lookout::News Lookout::own_news(double now) const {
  const double limit = problem_.time().wall_seconds;
  return {Signals::received(), limit > 0 && now >= limit,
          problem_.output().wall_checkpoints.interval > 0 && now >= next_checkpoint_,
          now >= next_scan_};
}

void Lookout::confer(News& news, double now) {
  const double pace = (now - last_conference_) / static_cast<double>(steps_since_);
  const double wanted =
      std::min(seconds_between_conferences / pace, 2.0 * static_cast<double>(interval_));
  std::array<std::int64_t, 5> agreed{news.signal, news.out_of_wall_time ? 1 : 0,
                                     news.checkpoint ? 1 : 0, news.scan ? 1 : 0,
                                     -std::llround(wanted)};
  runtime_.agree_on_max(agreed);
  news = {static_cast<int>(agreed[0]), agreed[1] != 0, agreed[2] != 0, agreed[3] != 0};
  steps_since_ = 0;
  interval_ = std::max<std::int64_t>(-agreed[4] / round_, 1) * round_;
  last_conference_ = now;
}

Lookout::News Lookout::news(bool pauses) {
  if (!is_alone_ && ++steps_since_ < interval_ && !pauses) return {};
  const double now = since_start_.seconds();
  News news = own_news(now);
  if (!is_alone_) confer(news, now);
  if (news.checkpoint) {
    // Another rank's clock may be a little ahead, and this one must not call for it again.
    const Recurrence::Phase due{problem_.output().wall_checkpoints.interval, next_checkpoint_};
    next_checkpoint_ = due.after(std::max(now, next_checkpoint_)).next_time;
  }
  return news;
}

void Lookout::scan_took(double seconds) {
  next_scan_ =
      since_start_.seconds() + std::max(least_seconds_between_scans, run_over_scans * seconds);
}

}  // namespace selvage
