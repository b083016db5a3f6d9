#pragma once

#include <variant>
#include <vector>

#include "extract.hpp"

namespace selvage {

struct RunOptions {
  std::filesystem::path input;
  std::vector<std::string> overrides;
  std::optional<int> threads;
  bool use_gpu = true;
  bool check_only = false;
  std::filesystem::path report;
  std::filesystem::path graph;
};

/// The command line asks only for this text, or is wrong for this reason.
struct Reply {
  std::string text;
  bool is_error;
};

using Command = std::variant<RunOptions, ExtractOptions, Reply>;

Command parse_command_line(int argc, const char* const* argv);

}  // namespace selvage
