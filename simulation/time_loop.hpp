#pragma once

#include "archive.hpp"

namespace selvage {

/// What a run did on this rank. The rates leave out the first steps, if there are more.
struct Outcome {
  static constexpr std::int64_t warm_up = 5;

  std::int64_t steps = 0;
  double time = 0;
  bool out_of_wall_time = false;
  std::int64_t timed_steps = 0;
  double seconds_per_step = 0;
  double output_seconds_per_step = 0;  ///< The part of that.
  double launches_per_step = 0;
  double replays_per_step = 0;
  double copied_bytes_per_step = 0;
  std::int64_t peak_device_bytes = 0;
  double tile_kernel_seconds_per_step = 0;
  detail::Traffic traffic;  ///< Of one step.
  Profile profile;
  std::vector<Label> labels;
};

/// The component's proposal for the step after `step`. Infinite if it makes none.
double proposed_step(const Program& program, Runtime& runtime, std::int64_t step);

/// Initialises, then steps until the input says stop. The root keeps the wall clock, and speaks.
Outcome run_time_loop(const Problem& problem, Runtime& runtime, Archive& archive, bool is_root);

}  // namespace selvage
