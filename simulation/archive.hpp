#pragma once

#include <fstream>

#include "field_file.hpp"
#include "origin.hpp"
#include "runtime.hpp"
#include "snapshot_writer.hpp"

namespace selvage {

/// Writes a run's fields, reductions and checkpoints into its folder. All ranks make the same
/// calls. The scribe must have finished before this goes.
class Archive {
 public:
  /// Of the field files.
  struct Tally {
    int files = 0;
    std::int64_t bytes = 0;  ///< This rank's values, before compression.
    double seconds = 0;      ///< From the start of each snapshot until its file was whole.
  };

  Archive(std::filesystem::path folder, const Problem& problem, Origin origin,
          const FieldWriter& writer);

  /// These two take the runtime's newest step, and return once they have copied it.
  void write_fields(Runtime& runtime, std::int64_t step, double time);
  /// It appears only after all that was written before it is on the disk.
  void write_checkpoint(Runtime& runtime, const Calendar& calendar);
  void write_reductions(Runtime& runtime, std::int64_t step, double time, bool is_last);
  /// Those that the step's flows have saved.
  void write_texts(Runtime& runtime, std::int64_t step);
  /// Waits until all files are whole.
  Tally finish();

  const std::filesystem::path& folder() const { return folder_; }
  const Origin& newest_origin() const { return origin_; }

 private:
  bool exists_at(int variable, std::int64_t step) const;
  std::filesystem::path table_of(const Variable& reduction) const;
  std::vector<std::filesystem::path> take_unflushed();
  void check_result(const Variable& reduction, std::span<const double> result, std::int64_t step);
  std::vector<Snapshot::Particles> saved_particles(const Runtime& runtime, std::int64_t step) const;
  void write_mesh(const Snapshot& snapshot, const Variable& positions);
  void write_in_series(FieldFile file, const std::string& series, double time);
  void add_to_series(const std::string& series, const std::string& file, double time);
  void drop_old_checkpoints(const std::filesystem::path& newest);

  std::filesystem::path folder_;
  const Problem& problem_;
  const Program& program_;
  const OutputRules& rules_;
  Origin origin_;
  FieldWriter writer_;
  Scribe& scribe_;
  bool is_root_;

  std::map<int, std::ofstream> tables_;  // the .dat files, by variable
  bool has_seen_a_flaw_ = false;
  std::vector<std::filesystem::path> unflushed_;
  std::string hexahedra_;  // the newest such file, and the blocks that it describes
  std::vector<Box> hexahedra_blocks_;
  std::int64_t last_output_job_ = 0;
  std::int64_t last_checkpoint_job_ = 0;

  // The scribe's thread has these.
  Tally tally_;
  std::map<std::string, std::string> series_;  // the entries, by the name of the file
  std::deque<std::filesystem::path> checkpoints_;
};

}  // namespace selvage
