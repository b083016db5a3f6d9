#pragma once

#include "cli/options/tool.hpp"

namespace selvage {

/// Adds the subcommands that tell what the program's components take and compute.
std::vector<Tool> add_catalog_tools(CLI::App& app);

}  // namespace selvage
