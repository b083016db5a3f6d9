#pragma once

#include "cli/options/tool.hpp"

namespace selvage {

/// Adds the subcommand that starts a project.
std::vector<Tool> add_starting_tools(CLI::App& app);

}  // namespace selvage
