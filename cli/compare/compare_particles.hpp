#pragma once

#include "cli/compare/findings.hpp"
#include "simulation/results/output_file.hpp"

namespace selvage::inspect {

/// Compares a particle variable that both outputs have, by the identifiers.
void compare_particles(const OutputFile& a, const OutputFile& b, const std::string& name,
                       Findings& findings);

}  // namespace selvage::inspect
