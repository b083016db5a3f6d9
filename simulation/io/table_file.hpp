// The .dat files, in Uintah's format: a line for each step.
#pragma once

#include <fstream>
#include <span>

#include "core/settings/output_rules.hpp"

namespace selvage {

std::string table_line(const OutputRules& rules, std::int64_t step, double time,
                       std::span<const double> values);
/// Opens `table` unless it is open. If the lines cannot be written whole, it leaves none, and
/// throws.
void append_to_table(std::ofstream& table, const std::filesystem::path& path,
                     const std::string& lines);

}  // namespace selvage
