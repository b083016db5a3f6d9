#pragma once

#include <filesystem>
#include <ostream>
#include <vector>

#include "cli/compare/tally.hpp"

namespace selvage::inspect {

struct CompareOptions {
  std::array<std::filesystem::path, 2> paths;  ///< Two run folders, or two output files.
  Tolerance tolerance;
  std::optional<std::int64_t> step;
  std::vector<std::string> variables;  ///< All of them, if this is empty.
  bool common_steps = false;           ///< Whether one run may have steps that the other lacks.
};

/// Reports how two runs differ, and returns whether they agree. Whatever keeps it from an answer
/// is an `InputError`, so that the exit status 1 means a difference and nothing else.
bool compare(const CompareOptions& options, std::ostream& report);

}  // namespace selvage::inspect
