#pragma once

#include <fstream>

#include "problem.hpp"
#include "runtime.hpp"

namespace selvage {

/// Refuses an input whose folder could not be made.
void check_output_folder(const Problem& problem);
/// Makes FILEBASE.NNN with the next unused number, puts the input in it, and links FILEBASE to it.
std::filesystem::path create_output_folder(const Problem& problem);

/// Writes a run's fields and reductions into its folder. All ranks make the same calls.
class Archive {
 public:
  Archive(std::filesystem::path folder, const Problem& problem, const Layout& layout,
          const Communicator& ranks);

  /// `step` is the newest that the runtime has been given.
  void write_fields(Runtime& runtime, std::int64_t step, double time);
  void write_reductions(Runtime& runtime, std::int64_t step, double time, bool is_last);

  int files_written() const { return files_written_; }

 private:
  bool exists_at(int variable, std::int64_t step) const;
  void add_to_series(const std::string& file, double time);

  std::filesystem::path folder_;
  const Program& program_;
  const OutputRules& rules_;
  const Layout& layout_;
  const Communicator& ranks_;
  std::map<int, std::ofstream> tables_;  // the .dat files, by variable
  std::string series_;
  int files_written_ = 0;
};

}  // namespace selvage
