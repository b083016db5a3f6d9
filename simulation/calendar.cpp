#include "calendar.hpp"

#include <algorithm>
#include <utility>

namespace selvage {

Calendar::Calendar(const TimeRules& time, const OutputRules& output)
    : time_(&time),
      output_(&output),
      now_{.time = time.start,
           .outputs = output.outputs.first_phase,
           .checkpoints = output.checkpoints.first_phase} {}

Calendar::Calendar(const TimeRules& time, const OutputRules& output, const Moment& resumed)
    : Calendar(time, output) {
  const Moment fresh = std::exchange(now_, resumed);
  const auto adapt = [&](Recurrence::Phase& phase, const Recurrence::Phase& anew) {
    if (phase.interval == anew.interval) return;
    phase = now_.step > 1 ? anew.after(now_.previous_time) : anew;
  };
  adapt(now_.outputs, fresh.outputs);
  adapt(now_.checkpoints, fresh.checkpoints);
  if (time.restart_step != now_.spent_restart_step) forced_step_ = time.restart_step;
}

bool Calendar::is_scheduled_checkpoint() const {
  return now_.step > 0 && output_->checkpoints.due(now_.step, now_.time, now_.checkpoints);
}

Calendar::Agenda Calendar::agenda() const {
  const bool is_last = time_->finished(now_.step, now_.time);
  const bool scheduled = (now_.step > 0 || output_->initial_step) &&
                         output_->outputs.due(now_.step, now_.time, now_.outputs);
  // Uintah guesses the last step from the size of the one before it.
  const bool seems_last =
      now_.step > 0 && time_->finished(now_.step, now_.previous_time + now_.previous_dt);
  return {is_last, scheduled || (output_->last_step && (is_last || seems_last)),
          is_scheduled_checkpoint() || (output_->last_checkpoint && is_last)};
}

/// The next time at which something is written. As in Uintah, not straight after the last such.
double Calendar::landing() const {
  const double output = agenda().output ? 0 : now_.outputs.next_time;
  const double checkpoint = is_scheduled_checkpoint() ? 0 : now_.checkpoints.next_time;
  if (output <= now_.time) return checkpoint;
  return checkpoint <= now_.time ? output : std::min(output, checkpoint);
}

TimeRules::Choice Calendar::choose(double proposal) const {
  if (forced_step_ > 0) return {forced_step_};
  return time_->choose(proposal, now_.time, now_.dt, time_->land_on_outputs ? landing() : 0);
}

void Calendar::advance(double dt) {
  const bool has_begun = now_.step > 0;
  now_ = {now_.step + 1,
          now_.time + dt,
          dt,
          now_.time,
          now_.dt,
          has_begun || output_->initial_step ? now_.outputs.after(now_.time) : now_.outputs,
          has_begun ? now_.checkpoints.after(now_.time) : now_.checkpoints,
          forced_step_ > 0 ? forced_step_ : now_.spent_restart_step,
          now_.regrid_step};
  forced_step_ = 0;
}

}  // namespace selvage
