#pragma once

#include <string>
#include <vector>

namespace selvage::scaling {

/// Rows of equal length.
using TextTable = std::vector<std::vector<std::string>>;

/// In columns that are flush right, without a newline at the end.
std::string aligned(const TextTable& table);
std::string percentage(double share);

}  // namespace selvage::scaling
