#pragma once

#include <variant>
#include <vector>

#include "cli/options/tool.hpp"
#include "simulation/setup/run_options.hpp"

namespace selvage {

/// The command line asks only for this text, or is wrong for this reason.
struct Reply {
  std::string text;
  bool is_error;
};

using Command = std::variant<RunOptions, Tool, Reply>;

/// Adds subcommands to the parser.
using AddTools = std::function<std::vector<Tool>(CLI::App&)>;

Command parse_command_line(int argc, const char* const* argv, const AddTools& add_tools = nullptr);

}  // namespace selvage
