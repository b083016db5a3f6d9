#pragma once

#include <selvage/geometry.hpp>

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace selvage::scaling {

/// Beyond this, the blocks of all ranks would not fit the memory of one process.
inline constexpr int most_ranks = 1 << 20;
inline constexpr int most_threads_a_rank = 4096;
inline constexpr int most_gpus_a_rank = 64;

/// A refined level at the end of a run. Cells are counted from the domain's low corner.
struct ReportedLevel {
  Int3 extent;
  std::vector<Box> boxes;
};

/// What the scaling tools take from a run's --report.
struct RunReport {
  std::string component;
  int ranks = 1;
  int threads = 1;
  int devices = 0;  ///< Of a rank.
  std::int64_t cells = 0;
  std::int64_t patches = 0;
  double updates = 0;  ///< In a step, on all levels.
  std::vector<ReportedLevel> levels;
  std::int64_t steps = 0;
  bool was_signalled = false;
  std::int64_t timed_steps = 0;  ///< The last so many.
  double seconds_per_step = 0;
  double output_seconds_per_step = 0;
  /// A step's, summed over a rank's devices if it has any, and otherwise over its cores.
  std::map<std::string, double> task_seconds;
  double ghost_seconds = 0;
  std::map<std::string, double> passes;  ///< A step's, by loop.

  /// Its devices, or else its cores.
  std::int64_t processors() const {
    return std::int64_t{ranks} * (devices > 0 ? devices : threads);
  }
};

/// Throws `InputError` unless the file is the report of a run that timed a step.
RunReport read_run_report(const std::filesystem::path& file);

}  // namespace selvage::scaling
