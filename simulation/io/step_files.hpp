// How outputs and checkpoints are named after their steps.
#pragma once

#include <fmt/format.h>

#include <filesystem>

#include "core/util/text.hpp"

namespace selvage {

inline std::string step_file_name(std::int64_t step, std::string_view extension) {
  return fmt::format("step_{:06}.{}", step, extension);
}

/// Nothing for a file of any other name.
inline std::optional<std::int64_t> step_of_file(const std::filesystem::path& file,
                                                std::string_view extension) {
  const std::string stem = file.stem();
  const auto step = parse_integer(stem.substr(stem.find('_') + 1));
  return step && file.filename() == step_file_name(*step, extension) ? step : std::nullopt;
}

}  // namespace selvage
