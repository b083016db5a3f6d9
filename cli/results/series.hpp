#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

namespace selvage::inspect {

/// A reduction over a run, as its .dat file has it.
struct Series {
  struct Row {
    std::int64_t line;  ///< In the file, from 1.
    std::optional<std::int64_t> step;
    std::optional<double> time;
    std::vector<double> values;
  };

  std::vector<Row> rows;
  int components = 0;
  bool every_step = true;  ///< Whether the run wrote a line for each step.
};

/// The input.xml beside `file` says which of the step and the time lead its lines.
Series read_series(const std::filesystem::path& file);

}  // namespace selvage::inspect
