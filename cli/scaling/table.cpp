#include "cli/scaling/table.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace selvage::scaling {

std::string aligned(const TextTable& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const auto& row : table) {
    for (std::size_t n = 0; n < row.size(); ++n) widths[n] = std::max(widths[n], row[n].size());
  }
  std::string text;
  for (const auto& row : table) {
    if (!text.empty()) text += '\n';
    for (std::size_t n = 0; n < row.size(); ++n) text += fmt::format("  {:>{}}", row[n], widths[n]);
  }
  return text;
}

std::string percentage(double share) { return fmt::format("{:.1f}%", 100 * share); }

}  // namespace selvage::scaling
