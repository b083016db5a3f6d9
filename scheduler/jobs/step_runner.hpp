#pragma once

#include <selvage/detail/accumulator.hpp>

#include "scheduler/executor/executor.hpp"
#include "scheduler/executor/step_failed.hpp"
#include "scheduler/jobs/jobs.hpp"
#include "scheduler/jobs/step_checks.hpp"

namespace selvage {

/// Takes one step of a plan through its segments.
///
/// A pass of a loop is one round of its segment's graph. The next starts as soon as the reductions
/// say so, while the rest of this one may still be running. Different segments do not overlap.
class StepRunner {
 public:
  StepRunner(Jobs& jobs, const Step& step, Executor& executor, const JobContext& context)
      : jobs_(jobs),
        phase_(*jobs.plan().phase),
        step_(step),
        executor_(executor),
        context_(context) {}

  /// Works until the last segment has started. It adds each loop's passes to `passes`. It may
  /// throw `StepFailed` or `StepRejected`. It calls `relocate` when later tasks need the particles
  /// that a source has created; no job is then running.
  void run(std::map<std::string, std::int64_t>& passes, std::function<void()> relocate) &&;

 private:
  void run_segments(int first, int last, const Loop* within);
  void enforce_checks(int end);
  void run_loop(const Loop& loop);
  void keep_results(const Loop& loop);
  void combine_results(const Loop& loop);
  void run_if_needed(const Loop& loop);
  void clear_carried(const Loop& loop);
  std::vector<const double*> results_of(const Loop& loop);
  void launch(int segment);
  void finish_segment();
  const double* result_of(int reduction);
  [[noreturn]] void fail(const Loop& loop, const std::vector<double>& history);

  Jobs& jobs_;
  const Phase& phase_;
  Step step_;
  Executor& executor_;
  const JobContext& context_;
  int running_ = 0;                   // the segment
  std::vector<double> last_history_;  // of the loop that ended last
  std::map<std::string, std::int64_t>* passes_ = nullptr;
  std::map<int, std::vector<detail::Accumulator>> kept_;  // by reduction and component
  std::function<void()> relocate_;
};

}  // namespace selvage
