#include "scheduler/jobs/course.hpp"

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

void Course::run(std::map<std::string, std::int64_t>& passes) && {
  passes_ = &passes;
  running_ = phase_.stages() - 1;
  run_stages(0, running_, nullptr);
}

void Course::run_stages(int first, int last, const Loop* within) {
  for (int stage = first; stage <= last; ++stage) {
    const Loop* loop = phase_.loop_around(stage);
    if (loop == within) {
      launch(stage);
      continue;
    }
    run_loop(*loop);
    stage = loop->last_stage;
  }
}

void Course::run_loop(const Loop& loop) {
  finish_stage();
  for (const int carried : loop.carried) {
    const Variable& reduction = context_.program.variables[carried];
    context_.storage.write_result(reduction, step_.number, std::vector(reduction.components, 0.0));
  }
  std::vector<const double*> results(loop.reductions.size());
  std::vector<double> history;
  for (bool is_done = false; !is_done;) {
    if (std::ssize(history) == loop.ending.failing_passes) fail(loop, history);
    if (step_.timed) context_.timeline.count_pass(step_.number);
    run_stages(loop.first_stage, loop.last_stage, &loop);
    std::transform(loop.reductions.begin(), loop.reductions.end(), results.begin(),
                   [this](int reduction) { return result_of(reduction); });
    history.push_back(*results.front());
    if (std::isnan(history.back())) fail(loop, history);
    is_done = loop.ending.is_done(results) || std::ssize(history) == loop.ending.most_passes;
  }
  (*passes_)[loop.name] += std::ssize(history);
}

void Course::launch(int stage) {
  if (stage != running_) finish_stage();
  running_ = stage;
  executor_.launch(jobs_.graph(stage), step_);
}

void Course::finish_stage() {
  const JobGraph& graph = jobs_.graph(running_);
  executor_.work_until([&] { return graph.is_idle(); });
}

const double* Course::result_of(int reduction) {
  if (const std::optional<int> vertex = jobs_.reducing_vertex(reduction, running_)) {
    const JobGraph& graph = jobs_.graph(running_);
    executor_.work_until([&] { return graph.finished(graph.rounds() - 1, *vertex); });
  }
  const int slot = context_.program.variables[reduction].slot_at(step_.number);
  return context_.storage.reduced(slot, host).result;
}

void Course::fail(const Loop& loop, const std::vector<double>& history) {
  finish_stage();
  const bool is_broken = std::isnan(history.back());
  throw StepFailed(
      fmt::format("in step {}, loop '{}' {} after {} pass{}. '{}' went: {}. {}.", step_.number,
                  loop.name, is_broken ? "has broken down" : "has not converged", history.size(),
                  history.size() == 1 ? "" : "es",
                  context_.program.variables[loop.reductions.front()].name, listed(history),
                  is_broken ? "Check the step size and what goes into the loop"
                            : "Allow more iterations or a looser tolerance, or check the problem"),
      is_broken);
}

}  // namespace selvage
