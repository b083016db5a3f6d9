#pragma once

#include "cli/options/tool.hpp"

namespace selvage {

/// Adds the subcommands that measure and predict how an input scales. An input may name one of the
/// program's own `policies`.
std::vector<Tool> add_scaling_tools(CLI::App& app, const std::vector<DevicePolicy>& policies);

}  // namespace selvage
