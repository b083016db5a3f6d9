#pragma once

#include "simulation/balancing/balancer.hpp"
#include "simulation/driver/archive.hpp"
#include "simulation/driver/non_finite.hpp"
#include "simulation/driver/stop_monitor.hpp"

namespace selvage {

/// What a run did on this rank. The rates leave out the first steps, if there are more.
struct Outcome {
  static constexpr std::int64_t warm_up = 5;

  std::int64_t steps = 0;
  double time = 0;
  std::string stopped_by;                          ///< Empty if the run came to its end.
  std::optional<std::string> end_reason;           ///< If it was the component that ended it.
  std::vector<std::string> reports;                ///< The component's lines.
  std::map<std::string, std::int64_t> rejections;  ///< Of steps, by their reason.
  std::int64_t timed_steps = 0;
  double seconds_per_step = 0;
  double output_seconds_per_step = 0;  ///< The part of that.
  double launches_per_step = 0;
  double replays_per_step = 0;
  double copied_bytes_per_step = 0;
  std::map<std::string, double> passes_per_step;  ///< By loop.
  std::int64_t particles = 0;                     ///< This rank's, at the end.
  std::int64_t particles_outside = 0;  ///< Of all ranks: those that have left the domain.
  std::int64_t particles_discarded = 0;
  double relocation_seconds_per_step = 0;
  std::int64_t peak_device_bytes = 0;
  FlowTally flows;  ///< Over the whole run.
  double tile_kernel_seconds_per_step = 0;
  detail::Traffic traffic;  ///< Of one step.
  Profile profile;
  std::vector<Label> labels;
  Archive::Tally written;
  std::optional<Balancer::Tally> balancing;
  double updates_per_step = 0;         ///< Of cells, on all ranks and levels.
  Regridder::Tally regridding;         ///< Over the whole run,
  double regrid_seconds_per_step = 0;  ///< and in the timed steps.
};

/// Thrown on all ranks at once, when a scan finds a value that is not finite.
struct NonFiniteFound : std::exception {
  NonFiniteFound(NonFiniteValue found, std::int64_t sound, std::string loop = {})
      : non_finite(std::move(found)), sound_step(sound), broken_loop(std::move(loop)) {}
  NonFiniteValue non_finite;
  std::int64_t sound_step;  ///< The last that was scanned before.
  std::string broken_loop;  ///< If it was a loop that met a NaN, what that has to say.
};

/// What looks after a run between its steps.
struct StepHooks {
  const NonFiniteFinder* finder;  ///< Without one, values need not be finite,
  Balancer* balancer;             ///< patches stay where they are,
  Regridder* regridder;           ///< and levels as they are.
};

/// Steps from the archive's restart point, where the runtime stands, until the input or the stop
/// monitor says stop. The root speaks.
Outcome run_time_loop(const Problem& problem, const Layout& layout, Runtime& runtime,
                      Archive& archive, StopMonitor& monitor, const StepHooks& hooks, bool is_root);

}  // namespace selvage
