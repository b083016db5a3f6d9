// Finds values that are not finite. Steps are not slowed to look for them: the fields are scanned
// now and then, and since a run repeats to the bit, the first non-finite value is found by running
// again.
#pragma once

#include "scheduler/kernels/finite_scan.hpp"
#include "scheduler/runtime.hpp"
#include "simulation/refinement/regridder.hpp"
#include "simulation/setup/step_schedule.hpp"

namespace selvage {

struct NonFiniteValue {
  std::int64_t step;
  std::string what;  ///< Such as "'u' is nan at [1, 2, 3]".
};

/// All ranks make the same calls, and get the same answers on any decomposition.
class NonFiniteFinder {
 public:
  NonFiniteFinder(const Program& program, const Layout& layout, Runtime& runtime,
                  const Backend& backend, const Communicator& ranks);

  /// In the fields that outlive `step`, which is the newest and complete: the first by their order,
  /// and then by z, y and x, or by the particles' identifiers.
  std::optional<NonFiniteValue> scan(std::int64_t step, bool only_saved = false) const;
  /// Steps on from `schedule`, where the runtime stands, and scans each step after `sound_step` up
  /// to that of `known`, for at most so many `seconds`. It raises `sound_step` as it goes.
  NonFiniteValue first_non_finite(StepSchedule schedule, Regridder* regridder,
                                  std::int64_t& sound_step, const NonFiniteValue& known,
                                  double seconds) const;

 private:
  std::optional<std::vector<double>> first_in(int variable, std::int64_t step, int block) const;
  std::optional<std::vector<double>> first_among_particles(int variable, std::int64_t step,
                                                           int block) const;

  const Program& program_;
  const Layout& layout_;
  Runtime& runtime_;
  const Communicator& ranks_;
  FiniteScan scan_;
};

}  // namespace selvage
