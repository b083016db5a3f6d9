#pragma once

#include <filesystem>
#include <optional>
#include <ostream>

namespace selvage::inspect {

struct ExtractOptions {
  std::filesystem::path folder;
  std::string variable;
  std::optional<std::int64_t> step = std::nullopt;  ///< The last output by default.
  int level = 0;
};

/// Prints a field as CSV: each point once, x fastest, or each particle by its identifier, however
/// the run was decomposed.
void extract(const ExtractOptions& options, std::ostream& csv);

}  // namespace selvage::inspect
