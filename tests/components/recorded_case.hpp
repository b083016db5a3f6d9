#pragma once

#include <nlohmann/json.hpp>

#include <cmath>
#include <sstream>

#include "tests/support/workspace.hpp"

namespace selvage::test {

/// Runs a case of Uintah's that has a final value and a tolerance for each of its reductions.
inline void expect_recorded_end(const std::string& name) {
  const std::filesystem::path folder = source_folder() / "../shared/uintah/cases" / name;
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  const Workspace workspace;
  workspace.simulate(folder / "input.ups", {}, 1, {"--threads", "1"});
  const auto expected = nlohmann::json::parse(contents_of(folder / "expect.json"));
  for (const auto& each : expected["reductions"].items()) {
    std::string text = workspace.read("out/" + each.key() + ".dat");
    std::erase_if(text, [](char c) { return c == '[' || c == ']'; });
    const Table rows = table_of(text, '\t');
    ASSERT_EQ(rows.size(), expected["steps"].get<std::size_t>());
    std::istringstream found(rows.back()[1]);
    for (const double wanted : each.value()[0]) {  // A number counts as a list of one.
      double value = NAN;
      found >> value;
      EXPECT_NEAR(value, wanted, each.value()[1].get<double>()) << each.key();
    }
  }
}

}  // namespace selvage::test
