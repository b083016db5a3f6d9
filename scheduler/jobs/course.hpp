#pragma once

#include "scheduler/executor/executor.hpp"
#include "scheduler/executor/step_failed.hpp"
#include "scheduler/jobs/jobs.hpp"

namespace selvage {

/// Takes one step of a plan through its stages.
///
/// A pass of a loop is one round of its stage's graph. The next starts as soon as the reductions
/// say so, while the rest of this one may still be running. Different stages do not overlap.
class Course {
 public:
  Course(Jobs& jobs, const Step& step, Executor& executor, const JobContext& context)
      : jobs_(jobs),
        phase_(*jobs.plan().phase),
        step_(step),
        executor_(executor),
        context_(context) {}

  /// Works until the last stage has started. It adds each loop's passes to `passes`.
  void run(std::map<std::string, std::int64_t>& passes) &&;

 private:
  void run_stages(int first, int last, const Loop* within);
  void run_loop(const Loop& loop);
  void launch(int stage);
  void finish_stage();
  const double* result_of(int reduction);
  [[noreturn]] void fail(const Loop& loop, const std::vector<double>& history);

  Jobs& jobs_;
  const Phase& phase_;
  Step step_;
  Executor& executor_;
  const JobContext& context_;
  int running_ = 0;  // the stage
  std::map<std::string, std::int64_t>* passes_ = nullptr;
};

}  // namespace selvage
