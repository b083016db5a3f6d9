#include "cli/results/series.hpp"

#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <sstream>

#include "core/input/document.hpp"
#include "core/settings/output_rules.hpp"
#include "core/util/text.hpp"
#include "simulation/io/files.hpp"
#include "simulation/results/reading.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::inspect {
namespace {

OutputRules rules_beside(const std::filesystem::path& file) {
  const std::filesystem::path input = file.parent_path() / "input.xml";
  if (!std::filesystem::exists(input)) return {};
  const Document document(input);
  return read_output_rules(document.root().child("DataArchiver"));
}

/// Unlike a number in an input, a result may be NaN or infinite.
std::optional<double> parse_result(const std::string& word) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

/// Tabs end the step and the time, and blanks part the components.
Series::Row parse_row(const std::string& text, std::int64_t line, const OutputRules& rules) {
  const auto malformed = [&] {
    return std::runtime_error(fmt::format(
        "line {} should hold {}{}a value. The run's input.xml, beside it, sets the columns", line,
        rules.step_column ? "a step, a tab, " : "", rules.time_column ? "a time, a tab, " : ""));
  };
  std::istringstream columns(text);
  const auto next_column = [&] {
    std::string column;
    std::getline(columns, column, '\t');
    return squeeze_blanks(column);
  };
  Series::Row row{line, {}, {}, {}};
  if (rules.step_column) row.step = parse_integer(next_column());
  if (rules.time_column) row.time = parse_real(next_column());
  std::istringstream words(next_column());
  for (std::string word; words >> word;) {
    const std::optional<double> value = parse_result(word);
    if (!value) throw malformed();
    row.values.push_back(*value);
  }
  if (row.step.has_value() != rules.step_column || row.time.has_value() != rules.time_column ||
      row.values.empty() || !next_column().empty()) {
    throw malformed();
  }
  return row;
}

}  // namespace

Series read_series(const std::filesystem::path& file) {
  return reading(file, [&] {
    const OutputRules rules = rules_beside(file);
    Series series{.rows = {}, .every_step = rules.line_interval == 1};
    std::ifstream lines(file);
    std::int64_t line = 1;
    for (std::string text; std::getline(lines, text); ++line) {
      if (lines.eof()) {  // A run that is killed may stop in the middle of a number.
        warn(fmt::format("{}: line {} is unfinished, and is left out.", file.string(), line));
        break;
      }
      const Series::Row& row = series.rows.emplace_back(parse_row(text, line, rules));
      if (line == 1) series.components = static_cast<int>(row.values.size());
      if (std::ssize(row.values) != series.components) {
        throw std::runtime_error(fmt::format("line {} has {}, but line 1 has {}", line,
                                             count_of(std::ssize(row.values), "value"),
                                             series.components));
      }
    }
    if (!lines.eof()) throw std::runtime_error(system_error_text());
    return series;
  });
}

}  // namespace selvage::inspect
