#pragma once

#include "cli/compare/findings.hpp"
#include "simulation/results/output_file.hpp"

namespace selvage::inspect {

/// Compares the selected fields of two outputs, a plane at a time.
void compare_fields(const OutputFile& a, const OutputFile& b, Findings& findings);

}  // namespace selvage::inspect
