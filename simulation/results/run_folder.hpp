// Finds the files of a run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace selvage::inspect {

/// What a run has left in its folder.
struct RunFolder {
  /// Refuses a folder that cannot be listed.
  explicit RunFolder(std::filesystem::path folder);

  std::filesystem::path path;
  std::map<std::int64_t, std::filesystem::path> outputs;    ///< The whole ones, by step.
  std::map<std::string, std::filesystem::path> reductions;  ///< The .dat files, by variable.
};

/// The output of a step; by default the last.
std::filesystem::path find_output(const RunFolder& run, std::optional<std::int64_t> step);
std::filesystem::path find_reduction(const RunFolder& run, const std::string& name);

}  // namespace selvage::inspect
