#include "simulation/driver/time_loop.hpp"

#include <fmt/format.h>

#include <cmath>
#include <deque>
#include <utility>

#include "simulation/driver/signals.hpp"
#include "simulation/setup/console.hpp"

namespace selvage {
namespace {

class TimeLoop {
 public:
  TimeLoop(const Problem& problem, const Layout& layout, Runtime& runtime, Archive& archive,
           StopMonitor& monitor, const StepHooks& hooks, bool is_root)
      : rules_(problem.time()),
        output_(problem.output()),
        particle_sets_(static_cast<int>(problem.program().particles.size())),
        diagnostics_(problem.program().diagnostics),
        levels_(*problem.program().levels),
        layout_(layout),
        runtime_(runtime),
        archive_(archive),
        monitor_(monitor),
        finder_(hooks.finder),
        balancer_(hooks.balancer),
        regridder_(hooks.regridder),
        is_root_(is_root),
        output_label_(runtime.timeline().number_of({"output", Activity::output})),
        schedule_(archive.newest_restart_point().schedule),
        now_(schedule_.now()),
        first_step_(now_.step),
        inherited_step_(archive.newest_restart_point().checkpoint.empty() ? -1 : first_step_),
        recorded_step_(inherited_step_),
        sound_step_(inherited_step_),
        progress_(rules_, now_.step, now_.time) {}

  Outcome run() && {
    for (auto next = close_step(); next; next = close_step()) {
      if (restarts_timing()) restart_timing();
      balance(next->dt);
      regrid();
      timed_updates_ += updates_per_step_;
      unrecorded_.push_back(now_);
      schedule_.advance(*next, submit(next->dt));
      // Only now, with the next step under way, does the loop ask for the results of this one.
      record_up_to(runtime_.settling_step());
    }
    stalled([&] { outcome_.written = archive_.finish(); });
    finish_timing();
    scan();
    if (now_.step > first_step_) outcome_.reports = runtime_.reports(now_.step);
    return outcome_;
  }

 private:
  /// Starts the next step, and returns the size that it has taken.
  double submit(double dt) {
    const std::int64_t step = now_.step + 1;
    try {
      dt = runtime_.submit({.number = step, .time = now_.time, .dt = dt, .saves = saves_after(dt)},
                           redo_settings_);
    } catch (const StepFailed& failure) {
      record_up_to(now_.step);
      if (failure.met_nan && finder_ != nullptr)
        throw NonFiniteFound({step, "a loop has broken down"}, sound_step_, failure.what());
      if (!failure.is_undone) throw;
      const RestartPoint& newest = archive_.newest_restart_point();
      if (newest.checkpoint.empty() || newest.schedule.now().step != now_.step)
        write_checkpoint(true);
      throw StepFailed(fmt::format("{} The state before this step is in {}.", failure.what(),
                                   archive_.newest_restart_point().checkpoint.string()),
                       false);
    }
    return dt;
  }

  /// Waits for the newest step, whose state is about to be written or moved.
  void complete(bool is_last = false) {
    runtime_.wait(now_.step);
    record_up_to(now_.step);
    record(now_, is_last);
  }

  void check_particles(std::int64_t step) {
    runtime_.check_particles(step);
    const std::int64_t first = runtime_.relocation().first_step_outside();
    if (is_root_ && first <= step && !std::exchange(has_lost_particles_, true))
      warn(fmt::format("by step {}, particles have left the domain. They are dropped.",
                       std::max<std::int64_t>(first, 1)));
    const std::string_view warning = runtime_.relocation().warning();
    if (!warning.empty() && !std::exchange(has_discarded_, true))
      warn(fmt::format("{} It is dropped, and the summary counts all such.", warning));
  }

  /// What the step that reaches the wall time writes, besides what is due anyway.
  Saves saves_at_wall_time() const { return {output_.last_step, true, true}; }

  Saves saves_after(double dt) const {
    if (!diagnostics_.any()) return Saves::all();
    return schedule_.saves_after(dt) | (may_be_last_ ? saves_at_wall_time() : Saves{});
  }

  /// The run cannot end with a step that has skipped diagnostics which the last one writes.
  bool is_out_of_wall_time(const StopMonitor::Events& events) {
    const bool is_late = events.out_of_wall_time || is_overdue_;
    is_overdue_ = is_late && (diagnostics_ & saves_at_wall_time() & ~runtime_.saves()).any();
    may_be_last_ = is_overdue_ || events.nears_wall_time;
    return is_late && !is_overdue_;
  }

  /// Writes what is due at the newest step. Returns the next one's size, unless the run is over.
  std::optional<TimeRules::Choice> close_step() {
    StepSchedule::DueActions due = schedule_.due();
    outcome_.end_reason = runtime_.reason_to_stop(now_.step);
    if (outcome_.end_reason) due = {true, true, true};
    StopMonitor::Events events =
        monitor_.events(now_.step, due.output || due.checkpoint || restarts_timing());
    events.out_of_wall_time = is_out_of_wall_time(events);
    if (events.scan) scan();
    std::optional<TimeRules::Choice> next;
    if (!due.is_last) {
      next = choose_step();
      due.output |= next->asks_for_output;
      due.checkpoint |= next->asks_for_checkpoint || events.checkpoint;
    } else {
      runtime_.proposed_step(schedule_.step_end());  // A rule may find that the last step failed.
    }
    // After a signal, the two runs together write just what one would have.
    if (next && (events.signal != 0 || events.out_of_wall_time)) {
      outcome_.stopped_by =
          events.out_of_wall_time ? "max_wall_time" : Signals::name_of(events.signal);
      due = {events.out_of_wall_time, due.output || (events.out_of_wall_time && output_.last_step),
             true};
      next.reset();
      if (is_root_) say(fmt::format("stopping after step {}, with a checkpoint", now_.step));
    }
    if (now_.step == inherited_step_) return next;
    if (due.output || due.checkpoint || !next) write(due);
    if (next && !due.checkpoint && (events.automatic_checkpoint || events.may_be_killed))
      write_automatic_checkpoint();
    if (events.may_be_killed) stalled([&] { archive_.finish(); });  // The writer gets the cores.
    return next;
  }

  void write(const StepSchedule::DueActions& due) {
    complete(due.is_last);
    if (due.output) stalled([&] { archive_.write_fields(runtime_, now_.step, now_.time); });
    if (due.checkpoint) {
      write_checkpoint(false);
    } else if (due.output && finder_ != nullptr && sound_step_ != now_.step) {
      meet();  // A saved field may be finite again by the next scan.
      if (finder_->scan(now_.step, true)) scan();
    }
  }

  void write_checkpoint(bool is_automatic) {
    scan();  // A non-finite checkpoint must not displace a sound one.
    stalled([&] { archive_.write_checkpoint(runtime_, schedule_, is_automatic); });
  }

  /// Nobody has asked for it, so it must not be what fills the disk.
  void write_automatic_checkpoint() {
    complete();
    if (archive_.has_room_for_checkpoint(runtime_)) {
      write_checkpoint(true);
    } else if (is_root_ && !std::exchange(has_lacked_room_, true)) {
      warn(fmt::format("after step {}, the disk has no room for a checkpoint. The run goes on.",
                       now_.step));
    }
  }

  void balance(double dt) {
    if (balancer_ == nullptr || !balancer_->is_due(now_, monitor_.is_between_rounds())) return;
    complete();  // Only the state moves, and not all reductions are a part of it.
    if (balancer_->check(now_, dt)) monitor_.restart_rounds();
  }

  void regrid() {
    if (regridder_ == nullptr || !regridder_->is_due(now_)) return;
    complete();
    regridder_->check(schedule_);
    updates_per_step_ = updates_per_step(levels_, layout_);
    outcome_.regridding = regridder_->tally();
  }

  /// Counts the time for which output holds the steps up.
  void stalled(const std::function<void()>& work) {
    Timeline& timeline = runtime_.timeline();
    const Step step{.number = now_.step, .timed = timeline.is_tracing()};
    const WorkerSpan span(timeline, step, output_label_, runtime_.caller());
    const Stopwatch watch;
    work();
    output_seconds_ += watch.seconds();
  }

  void scan() {
    if (finder_ != nullptr) {
      runtime_.wait(now_.step);
      record_up_to(now_.step);
      const std::optional<NonFiniteValue>& reduction = archive_.non_finite_reduction();
      std::int64_t non_finite_step = reduction ? reduction->step : -1;
      runtime_.agree_on_max({&non_finite_step, 1});
      if (sound_step_ != now_.step) scan_fields();
      // Only the root has its name, and only the root speaks.
      if (non_finite_step >= 0)
        throw NonFiniteFound(reduction.value_or(NonFiniteValue{non_finite_step, {}}),
                             non_finite_step);
    }
    monitor_.scan_took(last_scan_seconds_);
  }

  void scan_fields() {
    const Stopwatch watch;
    if (std::optional<NonFiniteValue> non_finite = finder_->scan(now_.step))
      throw NonFiniteFound(*non_finite, sound_step_);
    sound_step_ = now_.step;
    last_scan_seconds_ = watch.seconds();
  }

  /// Afterwards, a blocking call can hold up no other rank's messages.
  void meet() {
    std::int64_t nothing = 0;
    runtime_.agree_on_max({&nothing, 1});
  }

  [[noreturn]] void refuse_step(const std::string& cause) {
    record_up_to(now_.step);
    scan();
    archive_.finish();
    throw std::runtime_error(cause);
  }

  TimeRules::Choice choose_step() {
    const auto [proposal, stable] = runtime_.proposed_step(schedule_.step_end());
    const TimeRules::Choice choice = schedule_.choose(proposal);
    if (!std::isfinite(choice.dt) || !(now_.time + choice.dt > now_.time)) {
      refuse_step(fmt::format(
          "after step {} the step size is {}, which does not advance the time {}. Check the "
          "solution, <delt_min> and <delt_max>.",
          now_.step, choice.dt, now_.time));
    }
    if (choice.dt > stable * (1 + 1e-9)) {
      refuse_step(
          fmt::format("step {} would be {:g} long, but the stability limit is {:g}. Lower "
                      "<timestep_multiplier>, <delt_min> or <override_restart_delt>.",
                      now_.step + 1, choice.dt, stable));
    }
    if (choice.raised && is_root_ && !std::exchange(has_warned_, true)) {
      warn(
          fmt::format("after step {}, <delt_min> raises the step size from {:g}; the run may "
                      "become unstable.",
                      now_.step, proposal * rules_.multiplier));
    }
    return choice;
  }

  void record_up_to(std::int64_t step) {
    for (; !unrecorded_.empty() && unrecorded_.front().step <= step; unrecorded_.pop_front())
      record(unrecorded_.front(), false);
  }

  void record(const Moment& moment, bool is_last) {
    if (std::exchange(recorded_step_, moment.step) == moment.step) return;
    check_particles(moment.step);
    archive_.write_reductions(runtime_, moment.step, moment.time, is_last);
    archive_.write_texts(runtime_, moment.step);
    if (is_root_ && moment.step > 0) progress_.update(moment.step, moment.time, moment.dt);
  }

  bool restarts_timing() const {
    return now_.step == first_step_ || now_.step == first_step_ + Outcome::warm_up;
  }

  void restart_timing() {
    runtime_.wait(now_.step);
    meet();
    untimed_steps_ = now_.step;
    untimed_ = runtime_.tally();
    untimed_passes_ = runtime_.passes();
    runtime_.timeline().take_profile();
    output_seconds_ = 0;
    untimed_tile_seconds_ = runtime_.tile_kernel_seconds();
    untimed_relocation_seconds_ = runtime_.relocation().seconds();
    untimed_regrid_seconds_ = outcome_.regridding.seconds;
    timed_updates_ = 0;
    timer_ = {};
  }

  void finish_timing() {
    const double seconds = timer_.seconds();
    const Device::Tally tally = runtime_.tally();
    outcome_.steps = now_.step;
    outcome_.time = now_.time;
    outcome_.timed_steps = now_.step - untimed_steps_.value_or(now_.step);
    outcome_.peak_device_bytes = tally.peak_bytes;
    outcome_.rejections = runtime_.rejections();
    outcome_.flows = runtime_.flow_tally();
    outcome_.traffic = runtime_.traffic();
    outcome_.profile = runtime_.timeline().take_profile();
    outcome_.labels = runtime_.timeline().labels();
    if (balancer_ != nullptr) outcome_.balancing = balancer_->tally();
    for (int set = 0; set < particle_sets_; ++set)
      outcome_.particles += runtime_.storage().particles().count(set);
    outcome_.particles_outside = runtime_.relocation().outside();
    outcome_.particles_discarded = runtime_.relocation().discarded();
    if (outcome_.timed_steps == 0) return;
    const auto per_step = [&](auto total) {
      return static_cast<double>(total) / static_cast<double>(outcome_.timed_steps);
    };
    outcome_.seconds_per_step = per_step(seconds);
    outcome_.output_seconds_per_step = per_step(output_seconds_);
    outcome_.tile_kernel_seconds_per_step =
        per_step(runtime_.tile_kernel_seconds() - untimed_tile_seconds_);
    outcome_.relocation_seconds_per_step =
        per_step(runtime_.relocation().seconds() - untimed_relocation_seconds_);
    outcome_.updates_per_step = per_step(timed_updates_);
    outcome_.regrid_seconds_per_step =
        per_step(outcome_.regridding.seconds - untimed_regrid_seconds_);
    outcome_.launches_per_step = per_step(tally.launches - untimed_.launches);
    outcome_.replays_per_step = per_step(tally.replays - untimed_.replays);
    outcome_.copied_bytes_per_step = per_step(tally.copied_bytes - untimed_.copied_bytes);
    for (const auto& [loop, passes] : runtime_.passes()) {
      const std::int64_t timed = passes - untimed_passes_[loop];
      if (timed > 0) outcome_.passes_per_step[loop] = per_step(timed);
    }
  }

  const TimeRules& rules_;
  const OutputRules& output_;
  int particle_sets_;
  Saves diagnostics_;
  const Hierarchy& levels_;
  const Layout& layout_;
  Runtime& runtime_;
  Archive& archive_;
  StopMonitor& monitor_;
  const NonFiniteFinder* finder_;
  Balancer* balancer_;
  Regridder* regridder_;
  bool is_root_;
  int output_label_;

  StepSchedule schedule_;
  RedoSettings redo_settings_{schedule_.least_step(),
                              [this](double dt) { return saves_after(dt); }};
  const Moment& now_;
  std::int64_t first_step_;
  std::int64_t inherited_step_;  // which the run before has written
  std::int64_t recorded_step_;
  std::deque<Moment> unrecorded_;  // the ends of steps, whose results may still be on their way
  std::int64_t sound_step_;
  double last_scan_seconds_ = 0;
  Progress progress_;
  bool has_warned_ = false;
  bool has_discarded_ = false;
  bool has_lost_particles_ = false;
  bool has_lacked_room_ = false;
  bool is_overdue_ = false;   // past the wall time, but one more step is needed
  bool may_be_last_ = false;  // the next step, by the wall time

  Stopwatch timer_;
  std::optional<std::int64_t> untimed_steps_;
  Device::Tally untimed_;
  std::map<std::string, std::int64_t> untimed_passes_;
  double output_seconds_ = 0;
  double untimed_tile_seconds_ = 0;
  double untimed_relocation_seconds_ = 0;
  double untimed_regrid_seconds_ = 0;
  double updates_per_step_ = updates_per_step(levels_, layout_);
  double timed_updates_ = 0;
  Outcome outcome_;
};

}  // namespace

Outcome run_time_loop(const Problem& problem, const Layout& layout, Runtime& runtime,
                      Archive& archive, StopMonitor& monitor, const StepHooks& hooks,
                      bool is_root) {
  return TimeLoop(problem, layout, runtime, archive, monitor, hooks, is_root).run();
}

}  // namespace selvage
