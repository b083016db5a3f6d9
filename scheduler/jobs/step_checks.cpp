#include "scheduler/jobs/step_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "scheduler/executor/step_failed.hpp"

namespace selvage {

std::vector<const double*> StepChecks::results_for(const StepCheck& check) const {
  std::vector<const double*> results(check.reductions.size());
  std::ranges::transform(check.reductions, results.begin(), results_);
  return results;
}

/// The first that holds. Among rejections, the one that shortens the step most.
const StepCheck* StepChecks::find(CheckAction action) const {
  const StepCheck* found = nullptr;
  for (const StepCheck& check : phase_.checks) {
    if (check.action != action || check.last_segment >= end_ || !check.applies_in(step_)) continue;
    if (found != nullptr && check.redo.factor >= found->redo.factor) continue;
    if (check.condition.holds(results_for(check))) found = &check;
  }
  return found;
}

std::string StepChecks::results_of(const StepCheck& check) const {
  if (check.condition.describe)
    return fmt::format(" ({})", check.condition.describe(results_for(check)));
  std::vector<std::string> parts;
  for (const int index : check.reductions) {
    const Variable& reduction = program_.variables[index];
    if (is_hidden(reduction.name)) continue;
    const std::span<const double> result(results_(index), reduction.components);
    std::string value = fmt::format("{:g}", fmt::join(result, " "));
    if (reduction.scalar == detail::Scalar::boolean) value = result[0] != 0 ? "true" : "false";
    parts.push_back(fmt::format("'{}' is {}", reduction.name, value));
  }
  return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, ", "));
}

void StepChecks::enforce(const std::function<void()>& finish_jobs) const {
  if (const StepCheck* check = find(CheckAction::redo)) {
    finish_jobs();
    throw StepRejected(check->reason, results_of(*check), check->redo);
  }
  if (const StepCheck* check = find(CheckAction::fail)) {
    finish_jobs();
    throw StepFailed(fmt::format("step {} has failed: {}{}. Check the input and the model.", step_,
                                 check->reason, results_of(*check)),
                     false);
  }
}

std::optional<std::string> StepChecks::reason_to_stop() const {
  const StepCheck* check = find(CheckAction::stop);
  return check != nullptr ? std::optional(check->reason) : std::nullopt;
}

std::vector<std::string> StepChecks::reports() const {
  std::vector<std::string> lines;
  std::set<std::string> known;  // Each refined level declares the report again.
  for (const StepCheck& report : program_.reports) {
    if (!report.applies_in(step_)) continue;
    const std::string text = report.condition.describe(results_for(report));
    if (!known.insert(report.reason + text).second) continue;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) lines.push_back(report.reason + line);
  }
  return lines;
}

double size_of_redo(const Step& step, const StepRejected& rejection, int redos, double least_dt) {
  const auto give_up = [&](std::string_view limit, std::string_view remedy) {
    throw StepFailed(
        fmt::format("step {} is still rejected at the size {:g}, {}: {}{}. {}.", step.number,
                    step.dt, limit, rejection.reason, rejection.results, remedy),
        false);
  };
  const double dt = std::max(step.dt * rejection.redo.factor, least_dt);
  if (dt >= step.dt) {
    give_up("and <delt_min> allows no smaller one", "Lower <delt_min>, or check the model");
  }
  if (redos >= rejection.redo.most_redos || step.time + dt <= step.time) {
    give_up(fmt::format("after {} redo{}", redos, redos == 1 ? "" : "s"),
            "Lower <delt_max> or <timestep_multiplier>, or check the model");
  }
  return dt;
}

}  // namespace selvage
