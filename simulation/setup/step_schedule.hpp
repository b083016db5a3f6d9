#pragma once

#include <selvage/tasks.hpp>

#include "core/settings/output_rules.hpp"
#include "core/settings/time_rules.hpp"
#include "taskgraph/model/step.hpp"

namespace selvage {

/// Where a run stands at the end of a step. With the variables, this settles all that follows.
struct Moment {
  std::int64_t step = 0;
  double time = 0;
  double dt = 0;
  double previous_time = 0;
  double previous_dt = 0;
  /// As they were before this step.
  Recurrence::Phase outputs = {};
  Recurrence::Phase checkpoints = {};
  /// The `override_restart_delt` that has acted, and must not again when this run is resumed.
  double spent_restart_step = 0;
  std::int64_t regrid_step = 0;  ///< The first after the newest regrid.
  double unshortened_dt = 0;     ///< What `max_delt_increase` counts from; 0 if it is not known.
};

/// The saves that some steps do not write, and for which that is known before each step.
Saves rare_saves(const TimeRules& time, const OutputRules& output);

/// What the input asks for at each step, and how long the next one is. It knows no wall clock, so a
/// copy of it, or one made from its `now()`, goes on in the same way.
class StepSchedule {
 public:
  struct DueActions {
    bool is_last;
    bool output;
    bool checkpoint;
  };

  StepSchedule(const TimeRules& time, const OutputRules& output);
  /// The rules may have changed since `resumed`.
  StepSchedule(const TimeRules& time, const OutputRules& output, const Moment& resumed);

  const Moment& now() const { return now_; }
  StepEnd step_end() const {
    return {now_.step, now_.time, now_.dt, time_->end, time_->multiplier};
  }
  DueActions due() const;
  /// The next step, from the component's proposal.
  TimeRules::Choice choose(double proposal) const;
  void advance(const TimeRules::Choice& choice);
  /// For a step that may have been redone, and has taken the size `dt`.
  void advance(const TimeRules::Choice& choice, double dt) {
    advance(dt == choice.dt ? choice : TimeRules::Choice{dt});
  }
  /// The least size with which a step may be redone.
  double least_step() const { return time_->smallest.value; }
  /// What is written after the next step, if it has this size.
  Saves saves_after(double dt) const;
  /// Scales the next proposal, which was computed under other settings.
  void scale_next_proposal(double factor) { proposal_factor_ = factor; }
  void note_regrid() { now_.regrid_step = now_.step + 1; }

 private:
  /// The latest time that is the same as now.
  double reached() const { return now_.time + time_->rounding(now_.step, now_.time); }
  double landing() const;

  const TimeRules* time_;
  const OutputRules* output_;
  Moment now_;
  double forced_step_ = 0;
  double proposal_factor_ = 1;
};

}  // namespace selvage
