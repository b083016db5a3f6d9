#pragma once

#include <selvage/input.hpp>

#include <filesystem>

namespace selvage {

/// The file or folder that an element names: beside the input, or else in the working directory.
/// It need not exist. The element then holds the absolute path, so that a run's copy of the input
/// leads to it too.
std::filesystem::path locate_path(const Input& input);

}  // namespace selvage
