// Tests a component's conditions. Their reductions are the same on all ranks, so the outcome is
// too.
#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// Thrown on all ranks at once, when no job is running.
struct StepRejected : std::exception {
  StepRejected(std::string why, std::string found, const RedoRule& how)
      : reason(std::move(why)), results(std::move(found)), redo(how) {}
  std::string reason;
  std::string results;  ///< Such as " ('courant' is 1.2)", or nothing.
  RedoRule redo;
};

class StepChecks {
 public:
  /// Gives the components of a reduction's result in the step.
  using Results = std::function<const double*(int reduction)>;

  /// Of the checks whose reductions are complete before the segment `end`.
  StepChecks(const Program& program, const Phase& phase, std::int64_t step, int end,
             Results results)
      : program_(program), phase_(phase), step_(step), end_(end), results_(std::move(results)) {}

  /// Throws `StepRejected` if a condition asks for that, or else `StepFailed`. Before either, it
  /// calls `finish_jobs`.
  void enforce(const std::function<void()>& finish_jobs) const;
  /// Why the run should stop, if it should.
  std::optional<std::string> reason_to_stop() const;
  /// The lines of those of the program's reports that apply in the step.
  std::vector<std::string> reports() const;

 private:
  std::vector<const double*> results_for(const StepCheck& check) const;
  const StepCheck* find(CheckAction action) const;
  std::string results_of(const StepCheck& check) const;

  const Program& program_;
  const Phase& phase_;
  std::int64_t step_;
  int end_;
  Results results_;
};

/// The size with which to redo a step that has been redone so many times already. Throws
/// `StepFailed` if there is none that is at least `least_dt`.
double size_of_redo(const Step& step, const StepRejected& rejection, int redos, double least_dt);

}  // namespace selvage
