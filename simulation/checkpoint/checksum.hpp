// A checkpoint ends with a line that gives the length and the CRC-32 of all before it. HDF5 ignores
// that line, and is never shown a file that does not match it.
#pragma once

#include <filesystem>
#include <optional>

#include "core/parallel/communicator.hpp"

namespace selvage::checkpoint {

/// All ranks call these two together, and each reads a share of the file.
/// Afterwards the whole file is on the disk.
void append_checksum(const std::filesystem::path& file, const Communicator& ranks);
/// What is wrong with the file, if anything.
std::optional<std::string> damage_of(const std::filesystem::path& file, const Communicator& ranks);

}  // namespace selvage::checkpoint
