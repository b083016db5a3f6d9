#include "scheduler/profile/timeline.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "core/util/stopwatch.hpp"

namespace selvage {
namespace {

constexpr std::int64_t window_steps = 4;
/// Timing costs about 10 us a launch, which this keeps below 1% of a run.
constexpr double pause_seconds = 0.05;
/// On the cores it costs a tenth of a microsecond a job, which matters only in steps below this.
constexpr double short_step_seconds = 100e-6;
constexpr std::int64_t passes_at_length = 512;

double length_of(const std::vector<std::pair<double, double>>& intervals) {
  double length = 0;
  for (const auto& [begin, end] : intervals) length += end - begin;
  return length;
}

/// Both are sorted and disjoint.
double common_length(const std::vector<std::pair<double, double>>& some,
                     const std::vector<std::pair<double, double>>& others) {
  double length = 0;
  for (auto a = some.begin(), b = others.begin(); a != some.end() && b != others.end();) {
    length += std::max(0.0, std::min(a->second, b->second) - std::max(a->first, b->first));
    ++(a->second < b->second ? a : b);
  }
  return length;
}

}  // namespace

Timeline::Timeline(int workers, int devices, bool tracing)
    : tracing_(tracing),
      needs_all_(tracing),
      times_all_(tracing || devices == 0),
      tracks_(workers + 1),
      recent_load_(devices) {}

void Timeline::listen(Listener listener, bool needs_all) {
  listener_ = std::move(listener);
  if (needs_all) needs_all_ = times_all_ = true;
}

int Timeline::number_of(const Label& label) {
  const std::scoped_lock lock(labels_mutex_);
  auto found = std::find(labels_.begin(), labels_.end(), label);
  if (found == labels_.end()) found = labels_.insert(found, label);
  return static_cast<int>(found - labels_.begin());
}

void Timeline::add(const Span& span) {
  Track& track = span.device == host ? tracks_[span.lane] : tracks_.back();
  const std::scoped_lock lock(track.mutex);
  track.spans.push_back(span);
}

/// A pass costs as much to time as a step does, and tells as much.
void Timeline::count_pass(std::int64_t step) {
  if (++passes_ % passes_at_length == 0) condense(step);
  if (passes_ >= window_steps) window_end_ = std::min(window_end_, step);
}

void Timeline::pause() {
  const auto rounds = static_cast<double>(std::max(std::exchange(passes_, 0), window_steps));
  pause_end_ = seconds_now() + pause_seconds * rounds / window_steps;
}

void Timeline::condense(std::int64_t step) {
  for (Track& track : tracks_) {
    const std::scoped_lock lock(track.mutex);
    if (tracing_ && track.spans.size() < 2 * most_traced_spans) continue;
    std::map<std::tuple<int, int, int, const Node*>, double> seconds;
    std::map<std::pair<int, int>, double> lane_ends;
    std::erase_if(track.spans, [&](const Span& span) {
      if (span.step != step) return false;
      if (tracing_ && trace_is_whole()) trace_.push_back(span);
      seconds[{span.device, span.lane, span.label, span.node}] += span.end - span.begin;
      lane_ends.try_emplace({span.device, span.lane}, span.begin);
      return true;
    });
    for (const auto& [kind, length] : seconds) {
      const auto [device, lane, label, node] = kind;
      double& end = lane_ends.at({device, lane});
      track.spans.push_back({end, end + length, step, label, device, lane, node});
      end += length;
    }
  }
}

bool Timeline::times(std::int64_t step) {
  if (!times_all_ && step > window_end_) {
    if (folded_ < last_timed_ || seconds_now() < pause_end_) return false;
    folded_ = step - 1;
    window_end_ = folded_ + window_steps;
  }
  last_timed_ = step;
  return true;
}

bool Timeline::settle(std::int64_t finished) {
  const std::int64_t last = std::min(finished, last_timed_);
  const bool is_whole = times_all_ ? last - folded_ >= window_steps
                                   : last > folded_ && last >= std::max(window_end_, last_timed_);
  if (!is_whole) return false;
  const auto steps = static_cast<double>(last - folded_);
  fold(last);
  if (!needs_all_ && recent_load_.empty()) {
    double busy = 0;
    for (const Span& span : batch_) busy += span.end - span.begin;
    times_all_ = busy > steps * short_step_seconds;
  }
  if (!times_all_) pause();
  return true;
}

void Timeline::settle_all() {
  if (!times_all_ && folded_ < last_timed_) pause();
  fold(last_timed_);
  window_end_ = last_timed_;
}

Profile Timeline::take_profile() {
  settle_all();
  pause_end_ = 0;
  return std::exchange(profile_, {});
}

template <class Counts>
void Timeline::unite(Intervals& intervals, const Counts& counts) const {
  intervals.clear();
  for (const Span& span : batch_) {
    if (counts(span, labels_[span.label])) intervals.emplace_back(span.begin, span.end);
  }
  std::sort(intervals.begin(), intervals.end());
  std::size_t kept = 0;
  for (const auto& interval : intervals) {
    if (kept > 0 && interval.first <= intervals[kept - 1].second) {
      intervals[kept - 1].second = std::max(intervals[kept - 1].second, interval.second);
    } else {
      intervals[kept++] = interval;
    }
  }
  intervals.resize(kept);
}

void Timeline::fold(std::int64_t last_step) {
  batch_.clear();
  for (Track& track : tracks_) {
    const std::scoped_lock lock(track.mutex);
    std::erase_if(track.spans, [&](const Span& span) {
      if (span.step > last_step) return false;
      if (span.step > folded_) batch_.push_back(span);
      if (tracing_ && trace_is_whole()) trace_.push_back(span);
      return true;
    });
  }
  const std::scoped_lock lock(labels_mutex_);
  add_up(last_step - folded_);
  if (listener_) {
    occupied_.clear();
    for (int device = 0; device < std::ssize(recent_load_); ++device) {
      unite(work_, [&](const Span& span, const Label& /*label*/) { return span.device == device; });
      occupied_.push_back(length_of(work_));
    }
    listener_({batch_, folded_, last_step, occupied_});
  }
  folded_ = last_step;
}

void Timeline::add_up(std::int64_t steps) {
  profile_.on_cores.resize(labels_.size());
  profile_.on_devices.resize(labels_.size());
  profile_.device_busy.resize(recent_load_.size());
  if (steps == 0) return;
  profile_.steps += steps;
  for (const Span& span : batch_) {
    if (span.device == Span::network) continue;
    (span.device == host ? profile_.on_cores : profile_.on_devices)[span.label] +=
        span.end - span.begin;
  }
  for (int device = 0; device < std::ssize(recent_load_); ++device) {
    unite(work_, [&](const Span& span, const Label& label) {
      return span.device == device && !label.is_travel();
    });
    profile_.device_busy[device] += length_of(work_);
    recent_load_[device] = length_of(work_) / static_cast<double>(steps);
  }
  unite(travel_, [](const Span& /*span*/, const Label& label) { return label.is_travel(); });
  if (travel_.empty()) return;
  unite(work_, [](const Span& /*span*/, const Label& label) { return !label.is_travel(); });
  profile_.travel += length_of(travel_);
  profile_.hidden_travel += common_length(travel_, work_);
}

}  // namespace selvage
