#include "scheduler/profile/task_timings.hpp"

namespace selvage {

TaskTimings::TaskTimings(const Phase& advance) : phase_(advance), runs_(advance.tasks.size()) {}

bool TaskTimings::needs_all_steps() const {
  return std::any_of(phase_.tasks.begin(), phase_.tasks.end(),
                     [](const Task& task) { return task.period > 1; });
}

void TaskTimings::add(const Timeline::Settled& steps) {
  const std::int64_t before = std::max(steps.before, cold_step_);
  if (steps.last <= before) return;
  const auto is_task = [](const Span& span) {
    return span.node != nullptr && span.node->task >= 0;
  };
  std::vector<double> in_kernels(steps.occupied.size());
  for (const Span& span : steps.spans) {
    if (is_task(span) && span.device != host) in_kernels[span.device] += span.end - span.begin;
  }
  for (const Span& span : steps.spans) {
    if (!is_task(span) || span.step <= before || span.end <= span.begin) continue;
    const double scale =
        span.device == host ? 1 : steps.occupied[span.device] / in_kernels[span.device];
    seconds_[span.node] += scale * (span.end - span.begin);
  }
  for (std::size_t task = 0; task < runs_.size(); ++task) {
    const std::int64_t period = phase_.tasks[task].period;
    runs_[task] += steps.last / period - before / period;
  }
}

void TaskTimings::reopen(std::int64_t step) {
  cold_step_ = step + 1;
  seconds_.clear();
  std::fill(runs_.begin(), runs_.end(), 0);
}

bool TaskTimings::is_complete() const { return std::count(runs_.begin(), runs_.end(), 0) == 0; }

std::vector<TaskTimings::Entry> TaskTimings::take() {
  std::vector<Entry> entries;
  entries.reserve(seconds_.size());
  for (const auto& [node, seconds] : seconds_) {
    const std::int64_t steps = runs_[node->task] * phase_.tasks[node->task].period;
    if (steps > 0) entries.push_back({node, seconds / static_cast<double>(steps)});
  }
  reopen(cold_step_ - 1);
  return entries;
}

}  // namespace selvage
