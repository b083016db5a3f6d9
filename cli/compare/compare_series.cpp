#include "cli/compare/compare_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <compare>

#include "cli/results/series.hpp"
#include "simulation/results/output_file.hpp"
#include "simulation/results/stored_field.hpp"

namespace selvage::inspect {
namespace {

using Row = Series::Row;
using Rows = std::span<const Row>;

bool have_steps(Rows rows) {
  return std::all_of(rows.begin(), rows.end(), [](const Row& row) { return row.step.has_value(); });
}

bool have_times(Rows rows) { return rows.empty() || rows.front().time.has_value(); }

/// By default a .dat file has no steps, and a resumed run's does not start at 1. But each output
/// ties a step to a time, and if every step has its line, one such tie numbers them all.
void number_steps(Series& series, const RunFolder& run) {
  std::vector<Row>& rows = series.rows;
  if (have_steps(rows) || !have_times(rows)) return;
  for (const auto& [step, path] : run.outputs) {
    const double time = OutputFile(path).time();
    const auto tied = std::partition_point(rows.begin(), rows.end(),
                                           [&](const Row& row) { return row.time < time; });
    if (tied == rows.end() || tied->time != time) continue;
    tied->step = step;
    if (!series.every_step) continue;
    for (Row& row : rows) row.step = step + (row.line - tied->line);
    return;
  }
}

/// Two runs may round their times apart, so rows pair with the nearest, if that is close.
std::partial_ordering order_by_time(Rows a, Rows b, const Tolerance& tolerance) {
  constexpr Tolerance rounding{0, 1e-6};
  const auto time = [](const Row& row) { return row.time.value_or(0); };
  const double gap = std::abs(time(a[0]) - time(b[0]));
  if (a.size() > 1 && std::abs(time(a[1]) - time(b[0])) < gap) return std::partial_ordering::less;
  if (b.size() > 1 && std::abs(time(a[0]) - time(b[1])) < gap)
    return std::partial_ordering::greater;
  if (rounding.allows(time(a[0]), time(b[0])) || tolerance.allows(time(a[0]), time(b[0]))) {
    return std::partial_ordering::equivalent;
  }
  return time(a[0]) <=> time(b[0]);
}

void compare_row(const Row& a, const Row& b, const std::string& file, Findings& findings) {
  Location location{a.step, a.step ? std::nullopt : std::optional(a.line)};
  const auto locate = [&] { return location; };
  if (a.time && b.time) findings.times().add(*a.time, *b.time, locate);
  Tally& tally = findings.values(file);
  const int components = static_cast<int>(a.values.size());
  for (int n = 0; n < components; ++n) {
    tally.add(a.values[n], b.values[n], [&] {
      location.component = component_name(default_component_names(components), n);
      return location;
    });
  }
}

enum class Pairing : std::uint8_t { by_step, by_time, by_order };

Pairing best_pairing(Rows a, Rows b) {
  if (have_steps(a) && have_steps(b)) return Pairing::by_step;
  return have_times(a) && have_times(b) ? Pairing::by_time : Pairing::by_order;
}

/// Whether the first row of `a` comes before that of `b`, pairs with it or comes after it.
std::partial_ordering order_of(Rows a, Rows b, Pairing pairing, const Tolerance& tolerance) {
  if (a.empty() || b.empty()) return b.size() <=> a.size();
  if (pairing == Pairing::by_step) return a[0].step <=> b[0].step;
  if (pairing == Pairing::by_time) return order_by_time(a, b, tolerance);
  return std::partial_ordering::equivalent;
}

void compare_rows(Rows a, Rows b, const std::string& file, Findings& findings) {
  const Pairing pairing = best_pairing(a, b);
  if (pairing == Pairing::by_order && a.size() != b.size()) {
    findings.differ(fmt::format("{}: {} lines against {}, and no step or time to pair them by",
                                file, a.size(), b.size()));
    return;
  }
  const bool by_step = pairing == Pairing::by_step;
  const auto pass_over = [&](int side, const Row& row) {
    findings.only_in(side, file, by_step ? "step" : "line",
                     by_step ? row.step.value_or(0) : row.line);
  };
  findings.values(file);  // so that it is reported even if no rows pair
  while (!a.empty() || !b.empty()) {
    const std::partial_ordering order = order_of(a, b, pairing, findings.options().tolerance);
    if (std::is_eq(order)) compare_row(a[0], b[0], file, findings);
    if (std::is_lt(order)) pass_over(0, a[0]);
    if (std::is_gt(order)) pass_over(1, b[0]);
    if (std::is_lteq(order)) a = a.subspan(1);
    if (std::is_gteq(order)) b = b.subspan(1);
  }
}

/// The rows of a reduction that the user asks for; none if the run lacks it.
std::vector<Row> selected_rows(const RunFolder& run, const std::string& name, Findings& findings) {
  if (!run.reductions.contains(name)) return {};
  const std::filesystem::path& path = run.reductions.at(name);
  Series series = read_series(path);
  number_steps(series, run);
  if (const std::optional<std::int64_t> step = findings.options().step) {
    const bool all_known = have_steps(series.rows);
    std::erase_if(series.rows, [&](const Row& row) { return row.step != step; });
    if (series.rows.empty() && !all_known) {
      findings.note(fmt::format("{}: no line is known to be of step {}", path.string(), *step));
    }
  }
  return std::move(series.rows);
}

}  // namespace

void compare_series(const std::array<RunFolder, 2>& runs, Findings& findings) {
  auto reductions = runs[0].reductions;
  reductions.insert(runs[1].reductions.begin(), runs[1].reductions.end());
  for (const auto& [name, path] : reductions) {
    if (!findings.selects(name)) continue;
    const std::string file = path.filename();
    const std::vector<Row> a = selected_rows(runs[0], name, findings);
    const std::vector<Row> b = selected_rows(runs[1], name, findings);
    const bool in_first = runs[0].reductions.contains(name);
    if (in_first != runs[1].reductions.contains(name)) {
      findings.differ(fmt::format("{}: only in {}", file, findings.name_of_side(in_first ? 0 : 1)));
    } else if (!a.empty() && !b.empty() && a[0].values.size() != b[0].values.size()) {
      findings.differ(fmt::format("{}: the components differ: {} against {}", file,
                                  a[0].values.size(), b[0].values.size()));
    } else if (!a.empty() || !b.empty() || !findings.options().variables.empty()) {
      compare_rows(a, b, file, findings);
    }
  }
}

}  // namespace selvage::inspect
