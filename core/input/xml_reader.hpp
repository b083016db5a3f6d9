#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "core/input/element.hpp"

namespace selvage {

/// The `FileReader` for the disk.
std::optional<std::string> read_from_disk(const std::filesystem::path& path, std::size_t most);
/// Likewise. A file far larger than any input is cut short.
std::optional<std::string> read_file(const std::filesystem::path& path);

/// Parses an input and expands its includes. It loads no entity and nothing from the network.
std::unique_ptr<detail::Element> read_xml(const std::filesystem::path& path,
                                          const FileReader& reader);

}  // namespace selvage
