#pragma once

#include "cli/options/tool.hpp"

namespace selvage {

/// Adds the subcommands that read a run's folder.
std::vector<Tool> add_inspecting_tools(CLI::App& app);

}  // namespace selvage
