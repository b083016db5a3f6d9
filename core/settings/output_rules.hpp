#pragma once

#include <selvage/input.hpp>

#include <filesystem>

namespace selvage {

enum class FileCompression : std::uint8_t { none, gzip, blosc };

/// Picks the steps at which something recurs, by simulated time or by step number, as Uintah does.
struct Recurrence {
  /// How far a recurrence by time has come. Both are zero if there is none.
  struct Phase {
    double interval = 0;
    double next_time = 0;

    bool due(double time) const { return interval > 0 && time >= next_time; }
    /// Once a step has ended at `time`: the next time is then the first multiple past it.
    Phase after(double time) const;
  };

  Phase first_phase = {};
  std::int64_t step_interval = 0;
  std::int64_t first_step = 0;

  bool enabled() const { return first_phase.interval > 0 || step_interval > 0; }
  /// Whether the step that ends at `time` is one. `phase` is from before that step.
  bool due(std::int64_t step, double time, const Phase& phase) const {
    return phase.due(time) ||
           (step_interval > 0 && step >= first_step && (step - first_step) % step_interval == 0);
  }
};

/// The <DataArchiver> block.
struct OutputRules {
  struct Saved {
    std::string label;
    Input element;

    bool takes(int material, int materials) const;
    bool takes_level(int level, int levels) const;
  };

  std::filesystem::path filebase;
  std::vector<Saved> saved;
  Recurrence outputs;
  bool initial_step = false;
  bool last_step = false;
  bool single_precision = false;
  FileCompression compression = FileCompression::none;

  Recurrence checkpoints;
  Recurrence::Phase wall_checkpoints;
  bool automatic_checkpoints =
      true;  ///< By wall time, unless the input gives an interval for that.
  bool last_checkpoint = false;
  int kept_checkpoints = 2;  ///< Zero keeps all.

  bool step_column = false;  ///< This and the rest are about the .dat files.
  bool time_column = true;
  std::int64_t line_interval = 1;
  std::int64_t line_phase = 0;
};

/// The seconds between automatic checkpoints that each take `cost` to write, `elapsed` into a run.
/// It is `urgent` if a signal would not leave it the time to finish its step.
double automatic_checkpoint_interval(double elapsed, double cost, bool urgent);

std::filesystem::path read_filebase(const Input& archiver);
OutputRules read_output_rules(const Input& archiver);

}  // namespace selvage
