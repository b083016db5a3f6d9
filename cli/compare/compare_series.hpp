#pragma once

#include "cli/compare/findings.hpp"
#include "simulation/results/run_folder.hpp"

namespace selvage::inspect {

/// Compares the selected .dat files of two runs.
void compare_series(const std::array<RunFolder, 2>& runs, Findings& findings);

}  // namespace selvage::inspect
