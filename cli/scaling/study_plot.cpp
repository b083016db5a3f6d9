// A study's time and efficiency, side by side.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "cli/drawing/figure.hpp"
#include "cli/scaling/study_results.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::scaling {
namespace {

using inspect::Colour;
using inspect::Figure;
using inspect::Scale;
using Row = StudyResults::Row;

constexpr int panel_width = 520;
constexpr int panel_height = 400;
constexpr Colour ideal_colour = inspect::colours::not_positive;

/// The rows with one number of threads; or all, if only the threads vary.
struct Line {
  std::string label;
  std::vector<Row> rows;
};

std::vector<Line> lines_of(const std::vector<Row>& rows) {
  const RunReport& first = rows.front().run;
  if (first.ranks == rows.back().run.ranks && first.devices == 0) {
    return {{count_of(first.ranks, "rank"), rows}};
  }
  std::map<int, Line> by_threads;
  for (const Row& row : rows) {
    by_threads[row.run.threads].label = count_of(row.run.threads, "thread") + " a rank";
    by_threads[row.run.threads].rows.push_back(row);
  }
  std::vector<Line> lines;
  lines.reserve(by_threads.size());
  for (const auto& entry : by_threads) lines.push_back(entry.second);
  return lines;
}

double processors_of(const Row& row) { return static_cast<double>(row.run.processors()); }

inspect::FigureAxis processor_axis(const std::vector<Row>& rows) {
  std::set<double> counts;
  for (const Row& row : rows) counts.insert(processors_of(row));
  const Scale scale(*counts.begin() / 1.15, *counts.rbegin() * 1.15, true);
  return {scale.with_ticks_at({counts.begin(), counts.end()}),
          rows.front().run.devices > 0 ? "devices" : "cores", panel_width};
}

/// Logarithmic, so that ideal scaling is a straight line.
Scale time_scale(const std::vector<Row>& rows) {
  double low = rows.front().seconds;
  double high = low;
  for (const Row& row : rows) {
    low = std::min({low, row.seconds, row.seconds * row.efficiency});
    high = std::max({high, row.seconds, row.seconds * row.efficiency});
  }
  Scale scale(low / 1.25, high * 1.25, true);
  if (high < 4 * low) return scale;
  std::vector<double> round;
  for (auto power = static_cast<int>(std::floor(std::log10(low))) - 1;
       power <= std::log10(high) + 1; ++power) {
    for (const int factor : {1, 2, 5}) round.push_back(factor * std::pow(10.0, power));
  }
  return scale.with_ticks_at(round);
}

/// Beside each line goes the one that it would be at an efficiency of 100%.
template <class Height>
inspect::Image draw_panel(inspect::Surround surround, const std::vector<Line>& lines,
                          const Height& height_at) {
  for (int n = 0; n < std::ssize(lines); ++n) {
    surround.legend.push_back({inspect::strong_colour(n), lines[n].label});
  }
  surround.legend.push_back({ideal_colour, "ideal"});
  surround.grid_lines = true;
  Figure figure(std::move(surround));
  for (const bool is_ideal : {true, false}) {
    for (int n = 0; n < std::ssize(lines); ++n) {
      const Colour colour = is_ideal ? ideal_colour : inspect::strong_colour(n);
      std::optional<inspect::Spot> previous;
      for (const Row& row : lines[n].rows) {
        const inspect::Spot here =
            figure.spot(processors_of(row), height_at(row, is_ideal ? 1 : row.efficiency));
        figure.image().stroke(previous.value_or(here), here, 2, colour, figure.area());
        if (!is_ideal) figure.image().stroke(here, here, 8, colour, figure.area());
        previous = here;
      }
    }
  }
  return std::move(figure.image());
}

}  // namespace

inspect::Image plot_study(const StudyResults& results) {
  const std::vector<Row>& rows = results.rows;
  const std::vector<Line> lines = lines_of(rows);
  const RunReport& first = rows.front().run;
  double best = 1;
  for (const Row& row : rows) best = std::max(best, row.efficiency);

  const inspect::Image time = draw_panel({.title = "Time",
                                          .subtitle = results.title(),
                                          .x = processor_axis(rows),
                                          .y = {time_scale(rows), "seconds a step", panel_height}},
                                         lines, [](const Row& row, double efficiency) {
                                           return row.seconds * row.efficiency / efficiency;
                                         });
  const inspect::Image efficiency = draw_panel(
      {.title = "Efficiency",
       .subtitle = fmt::format("against {} of {}, with {}", count_of(first.ranks, "rank"),
                               count_of(first.threads, "thread"), count_of(first.cells, "cell")),
       .x = processor_axis(rows),
       .y = {Scale(0, 110 * best), "per cent", panel_height}},
      lines, [](const Row& /*row*/, double share) { return 100 * share; });
  return side_by_side(time, efficiency);
}

}  // namespace selvage::scaling
