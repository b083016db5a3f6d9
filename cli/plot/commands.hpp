#pragma once

#include "cli/options/tool.hpp"

namespace selvage::inspect {

/// Adds the subcommand `plot`. Only a build with plots has this function.
Tool add_plot(CLI::App& app);

}  // namespace selvage::inspect
