// Uintah's own inputs, unchanged, against the results that Uintah gave.
#include <cmath>

#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

constexpr double tolerance = 1e-11;

/// Unlike std::stod, it takes a subnormal one.
double number_in(const std::string& text) { return std::strtod(text.c_str(), nullptr); }

class UintahCase : public testing::TestWithParam<const char*> {
 protected:
  static std::filesystem::path folder() {
    return source_folder() / "../shared/uintah/cases" / GetParam();
  }
  /// Without its header.
  static Table rows_of(const std::string& file) {
    const Table table = table_of(contents_of(folder() / file), ',');
    return {table.begin() + (table.empty() ? 0 : 1), table.end()};
  }

  void expect_statistics(const std::vector<std::string>& row) const {
    SCOPED_TRACE(row[2] + " at step " + row[0] + " on level " + row[1]);
    const Values field = workspace_.values(row[2], {"--step", row[0], "--level", row[1]});
    const double count = number_in(row[5]);
    const double largest = std::max(-number_in(row[6]), number_in(row[7]));
    double least = INFINITY;
    double most = -least;
    long double sum = 0;
    long double squares = 0;
    for (const auto& [index, value] : field) {
      least = std::min(least, value);
      most = std::max(most, value);
      sum += value;
      squares += value * value;
    }
    EXPECT_EQ(field.size(), count);
    EXPECT_NEAR(least, number_in(row[6]), tolerance * largest);
    EXPECT_NEAR(most, number_in(row[7]), tolerance * largest);
    EXPECT_NEAR(sum, number_in(row[8]), tolerance * largest * std::sqrt(count));
    EXPECT_NEAR(squares, number_in(row[9]), tolerance * number_in(row[9]));
  }

  void expect_line(const std::string& file, const std::string& level) const {
    const std::vector<std::string> names = table_of(contents_of(folder() / file), ',').at(0);
    for (std::size_t column = 5; column < names.size(); ++column) {
      const Values field = workspace_.values(names[column], {"--level", level});
      double largest = 0;
      for (const auto& entry : field) largest = std::max(largest, std::abs(entry.second));
      for (const auto& row : rows_of(file)) {
        if (row[4] == "1") continue;  // an extra cell
        EXPECT_NEAR(field.at({std::stoi(row[1]), std::stoi(row[2]), std::stoi(row[3])}),
                    number_in(row[column]), tolerance * largest);
      }
    }
  }

  Workspace workspace_;
};

TEST_P(UintahCase, RunsUnchangedAndAgrees) {
  if (!std::filesystem::exists(folder())) GTEST_SKIP() << folder() << " is absent";
  workspace_.simulate(folder() / "input.ups", {});

  const Table steps = rows_of("steps.csv");
  // Where rounding leaves its time just short of <maxTime>, Uintah takes a further step.
  const std::string name = GetParam();
  if (name == "burger" || name == "solvertest1") {
    EXPECT_EQ(workspace_.outputs().rbegin()->first + 1, std::stoi(steps.back()[0]));
    workspace_.simulate(folder() / "input.ups", {"Time/maxTime=" + steps.back()[1]});
  }
  std::map<int, double> times;
  for (const auto& row : steps) times[std::stoi(row[0])] = number_in(row[1]);
  for (const auto& [step, time] : workspace_.outputs()) {
    if (name == "burger_4patch_nz2" && !times.contains(step)) {  // Likewise, it writes a step late.
      EXPECT_EQ(time + 1e-4, times.at(step + 1));
    } else {
      EXPECT_EQ(time, times.at(step));
    }
  }
  Table statistics = rows_of("stats.csv");
  std::erase_if(statistics, [](const auto& row) { return row.at(4) != "interior"; });
  ASSERT_FALSE(statistics.empty()) << "stats.csv is missing or empty";
  for (const auto& row : statistics) expect_statistics(row);
  expect_line("line.csv", "0");
  if (std::filesystem::exists(folder() / "line_L1.csv")) expect_line("line_L1.csv", "1");
  const std::vector<double> residuals = workspace_.reduction("residual");
  const Table expected = rows_of("reductions.csv");
  ASSERT_EQ(residuals.size(), expected.size());
  for (std::size_t n = 0; n < expected.size(); ++n) {
    EXPECT_NEAR(residuals[n], number_in(expected[n][2]), tolerance * residuals[n]);
  }
}

INSTANTIATE_TEST_SUITE_P(, UintahCase,
                         testing::Values("poisson1", "benchmark", "burger", "burger_4patch_nz2",
                                         "wave_1L", "wave", "wave_everystep", "poisson2",
                                         "solvertest1"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace selvage::test
