#include "scheduler/jobs/step_runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace selvage {
namespace {

std::string listed(std::span<const double> history) {
  constexpr std::size_t at_each_end = 50;
  if (history.size() <= 2 * at_each_end) return fmt::format("{:.3g}", fmt::join(history, ", "));
  return listed(history.first(at_each_end)) + ", ..., " + listed(history.last(at_each_end));
}

}  // namespace

void StepRunner::run(std::map<std::string, std::int64_t>& passes,
                     std::function<void()> relocate) && {
  passes_ = &passes;
  relocate_ = std::move(relocate);
  running_ = phase_.segments() - 1;
  run_segments(0, running_, nullptr);
}

void StepRunner::run_segments(int first, int last, const Loop* within) {
  for (int segment = first; segment <= last; ++segment) {
    const Loop* loop = phase_.loop_around(segment);
    if (loop == within) {
      launch(segment);
      continue;
    }
    if (within == nullptr) enforce_checks(segment);
    if (loop->creates_particles) {
      launch(segment);
      finish_segment();
      relocate_();
    } else if (loop->has_one_pass) {
      combine_results(*loop);
      run_segments(loop->first_segment, loop->last_segment, loop);
    } else if (is_wanted(loop->serves, step_.saves_now()) && is_due(loop->period, step_.number)) {
      run_loop(*loop);
      keep_results(*loop);
    }
    segment = loop->last_segment;
  }
}

/// A loop is costly, and may break down on the values of a step that is to be rejected anyway.
void StepRunner::enforce_checks(int end) {
  if (phase_.checks.empty()) return;
  StepChecks(context_.program, phase_, step_.number, end, [this](int reduction) {
    return result_of(reduction);
  }).enforce([this] { finish_segment(); });
}

void StepRunner::run_loop(const Loop& loop) {
  finish_segment();
  if (loop.ending.is_optional) {
    run_if_needed(loop);
    return;
  }
  clear_carried(loop);
  std::vector<double> history = loop.ending.takes_over ? last_history_ : std::vector<double>{};
  for (bool is_done = false; !is_done;) {
    if (std::ssize(history) >= loop.ending.failing_passes) fail(loop, history);
    if (step_.timed) context_.timeline.count_pass(step_.number);
    run_segments(loop.first_segment, loop.last_segment, &loop);
    const std::vector<const double*> results = results_of(loop);
    history.push_back(*results.front());
    if (std::isnan(history.back())) fail(loop, history);
    is_done = loop.ending.is_done.holds(results) || std::ssize(history) >= loop.ending.most_passes;
  }
  (*passes_)[loop.name] +=
      std::ssize(history) - (loop.ending.takes_over ? std::ssize(last_history_) : 0);
  last_history_ = std::move(history);
}

void StepRunner::keep_results(const Loop& loop) {
  for (const int index : loop.partial_results) {
    const Variable& reduction = context_.program.variables[index];
    const double* result = result_of(index);
    const auto entry =
        kept_.try_emplace(index, reduction.components, detail::Accumulator(reduction.combine));
    for (detail::Accumulator& total : entry.first->second) total.add(*result++);
  }
}

void StepRunner::combine_results(const Loop& loop) {
  for (const int index : loop.combined_results) {
    if (!kept_.contains(index)) continue;  // It is a diagnostic that this step skips.
    finish_segment();
    std::vector<double> result;
    for (const detail::Accumulator& total : kept_.at(index)) result.push_back(total.value());
    context_.storage.write_result(context_.program.variables[index], step_.number, result);
  }
}

void StepRunner::run_if_needed(const Loop& loop) {
  if (!loop.ending.is_done.holds(results_of(loop))) {
    run_segments(loop.first_segment, loop.last_segment, &loop);
    ++(*passes_)[loop.name];
    return;
  }
  for (const Loop& inner : phase_.loops) {
    if (loop.holds(inner.first_segment)) clear_carried(inner);
  }
}

void StepRunner::clear_carried(const Loop& loop) {
  for (const int carried : loop.carried) {
    const Variable& reduction = context_.program.variables[carried];
    context_.storage.write_result(reduction, step_.number, std::vector(reduction.components, 0.0));
  }
}

std::vector<const double*> StepRunner::results_of(const Loop& loop) {
  std::vector<const double*> results(loop.reductions.size());
  std::transform(loop.reductions.begin(), loop.reductions.end(), results.begin(),
                 [this](int reduction) { return result_of(reduction); });
  return results;
}

void StepRunner::launch(int segment) {
  if (segment != running_) finish_segment();
  running_ = segment;
  executor_.launch(jobs_.graph(segment), step_);
}

void StepRunner::finish_segment() {
  const JobGraph& graph = jobs_.graph(running_);
  executor_.work_until([&] { return graph.is_idle(); });
}

const double* StepRunner::result_of(int reduction) {
  if (const std::optional<int> vertex = jobs_.reducing_vertex(reduction, running_)) {
    const JobGraph& graph = jobs_.graph(running_);
    executor_.work_until([&] { return graph.finished(graph.rounds() - 1, *vertex); });
  }
  const int slot = context_.program.variables[reduction].slot_at(step_.number);
  return context_.storage.reduced(slot, host).result;
}

void StepRunner::fail(const Loop& loop, const std::vector<double>& history) {
  finish_segment();
  const bool is_broken = std::isnan(history.back());
  const char* cause = is_broken ? "has broken down" : "has not converged";
  const std::string& name = context_.program.variables[loop.reductions.front()].name;
  if (loop.ending.redo) {
    throw StepRejected(fmt::format("loop '{}'{} {}", loop.name, loop.place, cause),
                       fmt::format("'{}' went: {}", name, listed(history)), *loop.ending.redo);
  }
  throw StepFailed(
      fmt::format("in step {}, loop '{}'{} {} after {} pass{}. '{}' went: {}. {}.", step_.number,
                  loop.name, loop.place, cause, history.size(), history.size() == 1 ? "" : "es",
                  name, listed(history),
                  is_broken ? "Check the step size and what goes into the loop"
                            : "Allow more iterations or a looser tolerance, or check the problem"),
      is_broken);
}

}  // namespace selvage
