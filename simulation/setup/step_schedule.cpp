#include "simulation/setup/step_schedule.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace selvage {

Saves rare_saves(const TimeRules& time, const OutputRules& output) {
  // Whether a clamp acts is known only after the step that it would write.
  const bool may_be_asked_for = time.smallest.asks_for_output || time.largest.asks_for_output ||
                                time.initial.asks_for_output || time.growth.asks_for_output;
  return {output.outputs.step_interval != 1 && !may_be_asked_for, output.line_interval > 1};
}

StepSchedule::StepSchedule(const TimeRules& time, const OutputRules& output)
    : time_(&time),
      output_(&output),
      now_{.time = time.start,
           .outputs = output.outputs.first_phase,
           .checkpoints = output.checkpoints.first_phase} {
  // The first output is due at once, and the first checkpoint at the next multiple.
  for (Recurrence::Phase* phase : {&now_.outputs, &now_.checkpoints}) {
    if (phase->interval > 0) phase->next_time = time.start;
  }
  now_.checkpoints = now_.checkpoints.after(reached());
}

StepSchedule::StepSchedule(const TimeRules& time, const OutputRules& output, const Moment& resumed)
    : StepSchedule(time, output) {
  const Moment fresh = std::exchange(now_, resumed);
  const double reached_before =
      now_.previous_time + time.rounding(now_.step - 1, now_.previous_time);
  const auto adapt = [&](Recurrence::Phase& phase, const Recurrence::Phase& anew) {
    if (phase.interval == anew.interval) return;
    phase = now_.step > 1 ? anew.after(reached_before) : anew;
  };
  adapt(now_.outputs, fresh.outputs);
  adapt(now_.checkpoints, fresh.checkpoints);
  if (time.restart_step != now_.spent_restart_step) forced_step_ = time.restart_step;
  if (now_.unshortened_dt > 0) return;
  const bool may_be_shortened = time.land_on_outputs || time.end_exactly;
  now_.unshortened_dt = may_be_shortened ? std::max(now_.dt, now_.previous_dt) : now_.dt;
}

StepSchedule::DueActions StepSchedule::due() const {
  const bool is_last = time_->finished(now_.step, now_.time);
  const bool output = (now_.step > 0 || output_->initial_step) &&
                      output_->outputs.due(now_.step, reached(), now_.outputs);
  const bool checkpoint =
      now_.step > 0 && output_->checkpoints.due(now_.step, reached(), now_.checkpoints);
  // Uintah guesses the last step from the size of the one before it.
  const bool seems_last =
      now_.step > 0 && time_->finished(now_.step, now_.previous_time + now_.previous_dt);
  return {is_last, output || (output_->last_step && (is_last || seems_last)),
          checkpoint || (output_->last_checkpoint && is_last)};
}

Saves StepSchedule::saves_after(double dt) const {
  StepSchedule next = *this;
  next.advance({dt});
  const DueActions actions = next.due();
  return {actions.output,
          actions.is_last || next.now_.step % output_->line_interval == output_->line_phase,
          actions.is_last};
}

/// The next time at which something is written.
double StepSchedule::landing() const {
  double first = std::numeric_limits<double>::infinity();
  for (const Recurrence::Phase& phase : {now_.outputs, now_.checkpoints}) {
    if (phase.interval > 0) first = std::min(first, phase.after(reached()).next_time);
  }
  return first;
}

TimeRules::Choice StepSchedule::choose(double proposal) const {
  if (forced_step_ > 0) return {forced_step_};
  return time_->choose(proposal * proposal_factor_, now_.time, now_.unshortened_dt, landing(),
                       now_.step);
}

void StepSchedule::advance(const TimeRules::Choice& choice) {
  const bool has_begun = now_.step > 0;
  now_ = {now_.step + 1,
          now_.time + choice.dt,
          choice.dt,
          now_.time,
          now_.dt,
          has_begun || output_->initial_step ? now_.outputs.after(reached()) : now_.outputs,
          has_begun ? now_.checkpoints.after(reached()) : now_.checkpoints,
          forced_step_ > 0 ? forced_step_ : now_.spent_restart_step,
          now_.regrid_step,
          choice.unshortened};
  forced_step_ = 0;
  proposal_factor_ = 1;
}

}  // namespace selvage
