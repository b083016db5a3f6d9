#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "element.hpp"

namespace selvage {

/// Gives a file's bytes, or nothing if it cannot be read.
using FileReader = std::function<std::optional<std::string>(const std::filesystem::path&)>;

/// Reads from disk. A file far larger than any input is cut short, and then refused by `read_xml`.
std::optional<std::string> read_file(const std::filesystem::path& path);

/// Parses an input and expands its includes. It loads no entity and nothing from the network.
std::unique_ptr<detail::Element> read_xml(const std::filesystem::path& path,
                                          const FileReader& reader);

}  // namespace selvage
