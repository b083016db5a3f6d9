#include "taskgraph/analysis/runge_kutta.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace selvage {
namespace {

constexpr int most_stages = Resampling::most_terms - 1;

/// A value's Taylor series about the start of the coarse step, to third order: the factors of f,
/// f'f, f'f'f and f''(f, f) / 2, in units of that step.
using Series = std::array<double, most_stages>;

Series slope_at(const Series& value) { return {1, value[0], value[1], value[0] * value[0]}; }

/// Of the stages, and then of the result.
std::vector<Series> series_of(const RungeKutta& scheme, const Series& first, double length) {
  std::vector<Series> values{first};
  for (const std::vector<double>& row : scheme.tableau) {
    Series value = first;
    for (std::size_t earlier = 0; earlier < row.size(); ++earlier) {
      const Series slope = slope_at(values[earlier]);
      for (int term = 0; term < most_stages; ++term)
        value[term] += length * row[earlier] * slope[term];
    }
    values.push_back(value);
  }
  return values;
}

/// By Gauss and Jordan. The right side is the last column. The result is empty if it is singular.
std::vector<double> solved(std::vector<std::vector<double>> rows) {
  for (auto pivot = rows.begin(); pivot != rows.end(); ++pivot) {
    const auto column = pivot - rows.begin();
    std::iter_swap(pivot, std::ranges::max_element(pivot, rows.end(), {}, [&](const auto& row) {
                     return std::abs(row[column]);
                   }));
    if (!(std::abs((*pivot)[column]) > 1e-9)) return {};
    for (std::vector<double>& row : rows) {
      const double factor = &row == &*pivot ? 0 : row[column] / (*pivot)[column];
      for (std::size_t n = 0; n < row.size(); ++n) row[n] -= factor * (*pivot)[n];
    }
  }
  std::vector<double> solution(rows.size());
  for (std::size_t n = 0; n < rows.size(); ++n) solution[n] = rows[n].back() / rows[n][n];
  return solution;
}

void check_scheme(const Program& program, const RungeKutta& scheme) {
  const auto refuse_scheme = [&](std::string_view cause, std::string_view remedy) {
    throw DeclarationError(fmt::format("runge_kutta for '{}' {}. {}.",
                                       program.variables[scheme.stages[0]].plain_name(), cause,
                                       remedy));
  };
  const auto count = std::ssize(scheme.stages);
  if (count > most_stages) refuse_scheme(fmt::format("has {} stages", count), "Use at most 4");
  bool is_triangular = std::ssize(scheme.tableau) == count;
  for (std::size_t row = 0; row < scheme.tableau.size(); ++row)
    is_triangular = is_triangular && scheme.tableau[row].size() == row + 1;
  if (!is_triangular) {
    refuse_scheme("has a tableau of the wrong shape",
                  fmt::format("Give it {} rows, of which row n has n weights", count));
  }
  if (weights_of_stage(scheme, 0, 0.5, 0.5).empty()) {
    refuse_scheme("has stages that say too little about the solution within the step",
                  "Check the tableau, or use lock step");
  }
  for (const int stage : scheme.stages) {
    const std::string name = program.variables[stage].plain_name();
    if (program.own_interpolation(stage) != nullptr)
      refuse_scheme(fmt::format("has '{}', with a transfer of its own", name), "Leave one out");
    if (!program.advance.computes(stage))
      refuse_scheme(fmt::format("has '{}', which advance does not compute", name), "Compute it");
  }
}

}  // namespace

void resolve_schemes(Program& program, VariableTable& table) {
  for (const detail::RungeKuttaDeclaration& declared : program.hooks.schemes) {
    RungeKutta scheme{{table.add(declared.field, "runge_kutta", declared.level)}, declared.tableau};
    for (const detail::Variable& stage : declared.stages)
      scheme.stages.push_back(table.add(stage, "runge_kutta", declared.level));
    check_scheme(program, scheme);
    program.schemes.push_back(std::move(scheme));
  }
}

std::vector<double> weights_of_stage(const RungeKutta& scheme, int stage, double start,
                                     double length) {
  const double cube = start * start * start;
  const Series exact{start, start * start / 2, cube / 6, cube / 3};
  const Series wanted = series_of(scheme, exact, length)[stage];
  const std::vector<Series> coarse = series_of(scheme, {}, 1);
  // As many terms can be matched as there are stages.
  std::vector<std::vector<double>> rows(scheme.stages.size());
  for (std::size_t term = 0; term < rows.size(); ++term) {
    for (std::size_t n = 1; n < coarse.size(); ++n) rows[term].push_back(coarse[n][term]);
    rows[term].push_back(wanted[term]);
  }
  std::vector<double> weights = solved(std::move(rows));
  if (weights.empty()) return weights;
  weights.insert(weights.begin(), 1 - std::accumulate(weights.begin(), weights.end(), 0.0));
  return weights;
}

}  // namespace selvage
