#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "core/parallel/communicator.hpp"

namespace selvage::checkpoint {

/// The newest intact checkpoint of a run, with a warning for each that it skips. A resumed run that
/// has none yet falls back on those that it came from. `position` instead picks one of the folder's
/// own, from 0 for the oldest. All ranks call this together. Throws `InputError` if there is none.
std::filesystem::path choose(const std::filesystem::path& folder, std::optional<int> position,
                             const Communicator& ranks);

/// Likewise, but empty if there is no such run or checkpoint.
std::filesystem::path choose_if_any(const std::filesystem::path& folder, const Communicator& ranks);

/// Whether the folder is that of a run which came to the end of this very input.
bool has_finished(const std::filesystem::path& folder, const std::string& input);

/// The folders LINK.NNN, newest first, but for the linked run and those that it came from.
std::vector<std::filesystem::path> unrelated_runs(const std::filesystem::path& link);

}  // namespace selvage::checkpoint
