#include "simulation/io/table_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "simulation/io/files.hpp"

namespace selvage {

std::string table_line(const OutputRules& rules, std::int64_t step, double time,
                       std::span<const double> values) {
  fmt::memory_buffer line;
  const auto end = std::back_inserter(line);
  if (rules.step_column) fmt::format_to(end, "{:10}\t", step);
  if (rules.time_column) fmt::format_to(end, "{:.17g}\t", time);
  fmt::format_to(end, "{1}{0:.17g}{1}\n", fmt::join(values, " "), values.size() == 1 ? "" : " ");
  return fmt::to_string(line);
}

void append_to_table(std::ofstream& table, const std::filesystem::path& path,
                     const std::string& lines) {
  if (!table.is_open()) table.open(path, std::ios::app | std::ios::ate);
  const std::streamoff whole_bytes = table.tellp();
  if (table.write(lines.data(), std::ssize(lines)).flush()) return;
  const std::string cause = system_error_text();
  // Half a number would read as a wrong one.
  table.close();
  std::error_code ignored;
  if (whole_bytes >= 0) std::filesystem::resize_file(path, whole_bytes, ignored);
  refuse_write(path, cause);
}

}  // namespace selvage
