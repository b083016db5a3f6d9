#pragma once

#include <atomic>
#include <fstream>

#include "scheduler/runtime.hpp"
#include "simulation/checkpoint/restart_point.hpp"
#include "simulation/driver/non_finite.hpp"
#include "simulation/driver/probe_tables.hpp"
#include "simulation/io/field_file.hpp"
#include "simulation/io/snapshot_writer.hpp"
#include "simulation/io/viewers/series_file.hpp"

namespace selvage {

/// Writes a run's fields, reductions, probes and checkpoints into its folder. All ranks make the
/// same calls. The writer thread must have finished before this goes.
class Archive {
 public:
  /// Of the field files.
  struct Tally {
    int files = 0;
    std::int64_t bytes = 0;  ///< This rank's values, before compression.
    double seconds = 0;      ///< From the start of each snapshot until its file was whole.
  };

  Archive(std::filesystem::path folder, const Problem& problem, RestartPoint restart_point,
          const FieldWriter& writer);

  /// These two take the runtime's newest step, and return once they have copied it.
  void write_fields(Runtime& runtime, std::int64_t step, double time);
  /// It appears only after all that was written before it is on the disk. An automatic one
  /// does not count in the input's cycle, and goes when any later one is whole.
  void write_checkpoint(Runtime& runtime, const StepSchedule& schedule, bool is_automatic);
  /// Whether the disk would still have room for the run's other files.
  bool has_room_for_checkpoint(Runtime& runtime) const;
  /// The lines of probes follow later, and at the latest with the next output or checkpoint.
  void write_reductions(Runtime& runtime, std::int64_t step, double time, bool is_last);
  /// Those that the step's flows have saved.
  void write_texts(Runtime& runtime, std::int64_t step);
  /// Waits until all files are whole.
  Tally finish();
  /// On all ranks after `finish`, if the run has come to its end.
  void mark_finished();

  const std::filesystem::path& folder() const { return folder_; }
  const RestartPoint& newest_restart_point() const { return restart_point_; }
  /// Of wall time: the work that a kill would lose.
  double seconds_since_restart_point() const { return since_restart_point_.seconds(); }
  /// How long the last took until it was whole, or before the first a guess.
  double checkpoint_seconds() const { return checkpoint_seconds_; }
  /// The first saved reduction that was not finite. Only the root knows.
  const std::optional<NonFiniteValue>& non_finite_reduction() const {
    return non_finite_reduction_;
  }

 private:
  bool exists_at(int variable, std::int64_t step) const;
  std::filesystem::path table_of(const Variable& reduction) const;
  std::vector<std::filesystem::path> take_unflushed();
  void check_result(const Variable& reduction, std::span<const double> result, std::int64_t step);
  std::vector<Snapshot::Particles> saved_particles(const Runtime& runtime, std::int64_t step) const;
  void write_mesh(Runtime& runtime, const Snapshot& snapshot, const Variable& positions);
  void write_in_series(FieldFile file, const std::string& series, double time);
  double bytes_of_state() const;
  void drop_old_checkpoints(const std::filesystem::path& newest, bool is_automatic);

  std::filesystem::path folder_;
  const Problem& problem_;
  const Program& program_;
  const OutputRules& rules_;
  RestartPoint restart_point_;
  FieldWriter writer_;
  AsyncWriter& async_writer_;
  bool is_root_;
  bool writes_images_;  // The files of a series must all be of one type.
  FiniteScan scan_;
  ProbeTables probe_tables_;
  double last_time_ = restart_point_.schedule.now().time;  // of the last line of reductions
  Stopwatch since_restart_point_;
  std::atomic<double> checkpoint_seconds_;

  std::map<int, std::ofstream> tables_;  // the .dat files, by variable
  std::optional<NonFiniteValue> non_finite_reduction_;
  std::vector<std::filesystem::path> unflushed_;
  std::string hexahedra_;  // the newest such file, and this rank's blocks in it
  std::vector<Box> hexahedra_blocks_;
  std::int64_t last_output_job_ = 0;
  std::int64_t last_checkpoint_job_ = 0;

  // The writer thread has these.
  Tally tally_;
  std::map<std::string, SeriesFile> series_;  // by name
  std::deque<std::filesystem::path> checkpoints_;
  std::filesystem::path automatic_checkpoint_;
};

}  // namespace selvage
