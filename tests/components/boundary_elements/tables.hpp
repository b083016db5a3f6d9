#pragma once

#include <algorithm>

#include "tests/support/workspace.hpp"

namespace selvage::test {

/// Of a file in "out".
inline std::vector<double> csv_column(const Workspace& workspace, const std::string& file,
                                      const std::string& name) {
  const Table table = table_of(workspace.read("out/" + file), ',');
  const auto column = std::find(table.at(0).begin(), table[0].end(), name) - table[0].begin();
  std::vector<double> values;
  for (std::size_t row = 1; row < table.size(); ++row)
    values.push_back(std::stod(table[row].at(column)));
  return values;
}

}  // namespace selvage::test
