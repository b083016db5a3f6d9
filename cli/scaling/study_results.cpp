#include "cli/scaling/study_results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/scaling/table.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::scaling {
namespace {

constexpr std::string_view csv_header =
    "ranks,threads,devices,cells,patches,runs,seconds_per_step,fastest_seconds,slowest_seconds,"
    "output_seconds,speedup,efficiency\n";

std::vector<double> sorted_figures(const std::vector<RunReport>& reports,
                                   double RunReport::* figure) {
  std::vector<double> figures;
  figures.reserve(reports.size());
  for (const RunReport& report : reports) figures.push_back(report.*figure);
  std::sort(figures.begin(), figures.end());
  return figures;
}

double median_of(const std::vector<double>& sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

}  // namespace

void StudyResults::add(const std::vector<RunReport>& repeats) {
  const std::vector<double> seconds = sorted_figures(repeats, &RunReport::seconds_per_step);
  rows.push_back({repeats.front(), std::ssize(repeats), median_of(seconds), seconds.front(),
                  seconds.back(),
                  median_of(sorted_figures(repeats, &RunReport::output_seconds_per_step))});
  Row& row = rows.back();
  const Row& first = rows.front();
  row.speedup = static_cast<double>(row.run.cells) / static_cast<double>(first.run.cells) *
                first.seconds / row.seconds;
  row.efficiency = row.speedup * static_cast<double>(first.run.processors()) /
                   static_cast<double>(row.run.processors());
}

std::string StudyResults::title() const {
  return fmt::format("{} scaling of {}, measured", is_weak ? "Weak" : "Strong",
                     rows.front().run.component);
}

std::string to_table(const StudyResults& results) {
  TextTable table{{"ranks", "threads", "devices", "cells", "runs", "a step", "spread", "output",
                   "speed-up", "efficiency"}};
  for (const StudyResults::Row& row : results.rows) {
    table.push_back({std::to_string(row.run.ranks), std::to_string(row.run.threads),
                     std::to_string(row.run.devices), std::to_string(row.run.cells),
                     std::to_string(row.runs), format_duration(row.seconds),
                     row.runs > 1 ? percentage((row.slowest - row.fastest) / row.seconds) : "-",
                     percentage(row.output_seconds / row.seconds),
                     fmt::format("{:.2f}", row.speedup), percentage(row.efficiency)});
  }
  return fmt::format("{}:\n{}", results.title(), aligned(table));
}

std::string to_csv(const StudyResults& results) {
  std::string text(csv_header);
  for (const StudyResults::Row& row : results.rows) {
    text += fmt::format("{},{},{},{},{},{},{},{},{},{},{},{}\n", row.run.ranks, row.run.threads,
                        row.run.devices, row.run.cells, row.run.patches, row.runs, row.seconds,
                        row.fastest, row.slowest, row.output_seconds, row.speedup, row.efficiency);
  }
  return text;
}

bool is_study_csv(const std::string& text) { return text.starts_with(csv_header); }

}  // namespace selvage::scaling
