#pragma once

#include "cli/scaling/grid_overrides.hpp"

namespace selvage::scaling {

struct StudyOptions {
  Source source;
  std::vector<int> ranks;
  std::vector<int> threads{1};
  bool is_weak = false;
  std::string launcher = "mpirun";
  int repeats = 1;
  std::optional<std::filesystem::path> prefix;  ///< Of the files that it writes.
  Words run_options;
};

/// Runs the input on each number of ranks and threads, and returns the exit status.
int run_study(StudyOptions options);

}  // namespace selvage::scaling
