// What a study has measured: as a table, as CSV and as a plot.
#pragma once

#include <vector>

#include "cli/drawing/image.hpp"
#include "cli/scaling/run_report.hpp"

namespace selvage::scaling {

struct StudyResults {
  /// One number of ranks and threads.
  struct Row {
    RunReport run;
    std::int64_t runs;
    double seconds;  ///< A step's: the median of the runs.
    double fastest;
    double slowest;
    double output_seconds;  ///< The part of `seconds` for which output held the steps up.
    /// In cells a second over the first row's, and that for each processor.
    double speedup = 1;
    double efficiency = 1;
  };

  bool is_weak;
  std::vector<Row> rows = {};

  void add(const std::vector<RunReport>& repeats);
  std::string title() const;
};

std::string to_table(const StudyResults& results);
std::string to_csv(const StudyResults& results);
bool is_study_csv(const std::string& text);
inspect::Image plot_study(const StudyResults& results);

}  // namespace selvage::scaling
