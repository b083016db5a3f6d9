#include "time_loop.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <utility>

#include "console.hpp"

namespace selvage {
namespace {

class TimeLoop {
 public:
  TimeLoop(const Problem& problem, Runtime& runtime, Archive& archive, bool is_root)
      : program_(problem.program()),
        rules_(problem.time()),
        output_(problem.output()),
        runtime_(runtime),
        archive_(archive),
        is_root_(is_root),
        output_label_(runtime.timeline().number_of({"output", Activity::output})),
        outputs_(output_.outputs),
        checkpoints_(output_.checkpoints),
        progress_(rules_),
        now_{0, rules_.start, 0} {}

  Outcome run() && {
    runtime_.initialize(now_.time);
    for (std::optional<double> dt = close_step(now_); dt;) {
      if (now_.step == 0 || now_.step == Outcome::warm_up) restart_timing();
      const Mark before = now_;
      now_ = {before.step + 1, before.time + *dt, *dt};
      runtime_.submit({now_.step, before.time, *dt});
      // Only now, with the next step under way, does the loop ask for the results of the one
      // before.
      record(before, false);
      dt = close_step(before);
    }
    record(now_, true);
    finish_timing();
    return outcome_;
  }

 private:
  /// The end of a step.
  struct Mark {
    std::int64_t step;
    double time;
    double dt;
  };

  /// Writes the newest step if it is due. Returns the next one's size, unless the run is over.
  std::optional<double> close_step(const Mark& before) {
    const bool is_last = rules_.finished(now_.step, now_.time) || out_of_wall_time();
    const bool eligible = now_.step > 0 || output_.initial_step;
    const bool scheduled = eligible && outputs_.due(now_.step, now_.time);
    // Uintah guesses the last step from the size of the one before it.
    const bool seems_last = now_.step > 0 && rules_.finished(now_.step, before.time + before.dt);
    bool writes = scheduled || (output_.last_step && (is_last || seems_last));

    std::optional<double> dt;
    if (!is_last) {
      const TimeRules::Choice choice = choose_step(next_landing(writes));
      writes = writes || choice.asks_for_output;
      dt = choice.dt;
    }
    if (writes) write_fields();
    return dt;
  }

  void write_fields() {
    runtime_.wait(now_.step);
    Timeline& timeline = runtime_.timeline();
    const Step step{.number = now_.step, .timed = timeline.is_tracing()};
    const WorkerSpan span(timeline, step, output_label_, runtime_.caller());
    const Stopwatch watch;
    archive_.write_fields(runtime_, now_.step, now_.time);
    output_seconds_ += watch.seconds();
  }

  double next_landing(bool just_written) {
    const bool just_checkpointed = now_.step > 0 && checkpoints_.due(now_.step, now_.time);
    const double output = just_written ? 0 : outputs_.next_time();
    const double checkpoint = just_checkpointed ? 0 : checkpoints_.next_time();
    if (output <= now_.time) return checkpoint;
    return checkpoint <= now_.time ? output : std::min(output, checkpoint);
  }

  TimeRules::Choice choose_step(double landing) {
    const double proposal = proposed_step(program_, runtime_, now_.step);
    const TimeRules::Choice choice = rules_.choose(proposal, now_.time, now_.dt, landing);
    if (!std::isfinite(choice.dt) || !(now_.time + choice.dt > now_.time)) {
      throw std::runtime_error(fmt::format(
          "after step {} the step size is {}, which does not advance the time {}. Check the "
          "solution, <delt_min> and <delt_max>.",
          now_.step, choice.dt, now_.time));
    }
    if (choice.raised && is_root_ && !std::exchange(has_warned_, true)) {
      warn(
          fmt::format("after step {}, <delt_min> raises the step size from {:g}; the run may "
                      "become unstable.",
                      now_.step, proposal * rules_.multiplier));
    }
    return choice;
  }

  bool out_of_wall_time() {
    if (rules_.wall_seconds == 0) return false;
    const bool here = is_root_ && since_start_.seconds() >= rules_.wall_seconds;
    outcome_.out_of_wall_time = runtime_.agree_on_max(here ? 1 : 0) != 0;
    return outcome_.out_of_wall_time;
  }

  void record(const Mark& mark, bool is_last) {
    if (is_last) runtime_.wait(mark.step);
    archive_.write_reductions(runtime_, mark.step, mark.time, is_last);
    if (is_root_ && mark.step > 0) progress_.update(mark.step, mark.time, mark.dt);
  }

  void restart_timing() {
    runtime_.wait(now_.step);
    runtime_.agree_on_max(0);
    untimed_steps_ = now_.step;
    untimed_ = runtime_.tally();
    runtime_.timeline().take_profile();
    output_seconds_ = 0;
    untimed_tile_seconds_ = runtime_.tile_kernel_seconds();
    timer_ = {};
  }

  void finish_timing() {
    const double seconds = timer_.seconds();
    const Device::Tally tally = runtime_.tally();
    outcome_.steps = now_.step;
    outcome_.time = now_.time;
    outcome_.timed_steps = now_.step - untimed_steps_;
    outcome_.peak_device_bytes = tally.peak_bytes;
    outcome_.traffic = runtime_.traffic();
    outcome_.profile = runtime_.timeline().take_profile();
    outcome_.labels = runtime_.timeline().labels();
    if (outcome_.timed_steps == 0) return;
    const auto per_step = [&](auto total) {
      return static_cast<double>(total) / static_cast<double>(outcome_.timed_steps);
    };
    outcome_.seconds_per_step = per_step(seconds);
    outcome_.output_seconds_per_step = per_step(output_seconds_);
    outcome_.tile_kernel_seconds_per_step =
        per_step(runtime_.tile_kernel_seconds() - untimed_tile_seconds_);
    outcome_.launches_per_step = per_step(tally.launches - untimed_.launches);
    outcome_.replays_per_step = per_step(tally.replays - untimed_.replays);
    outcome_.copied_bytes_per_step = per_step(tally.copied_bytes - untimed_.copied_bytes);
  }

  const Program& program_;
  const TimeRules& rules_;
  const OutputRules& output_;
  Runtime& runtime_;
  Archive& archive_;
  bool is_root_;
  int output_label_;

  Recurrence outputs_;
  Recurrence checkpoints_;
  Progress progress_;
  Mark now_;
  bool has_warned_ = false;

  Stopwatch since_start_;
  Stopwatch timer_;
  std::int64_t untimed_steps_ = 0;
  Device::Tally untimed_;
  double output_seconds_ = 0;
  double untimed_tile_seconds_ = 0;
  Outcome outcome_;
};

}  // namespace

double proposed_step(const Program& program, Runtime& runtime, std::int64_t step) {
  if (program.step_reduction) return runtime.result(*program.step_reduction, step).front();
  return program.constant_step.value_or(std::numeric_limits<double>::infinity());
}

Outcome run_time_loop(const Problem& problem, Runtime& runtime, Archive& archive, bool is_root) {
  return TimeLoop(problem, runtime, archive, is_root).run();
}

}  // namespace selvage
