#include "cli/compare/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <selvage/errors.hpp>

#include <algorithm>

#include "core/util/text.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::inspect {
namespace {

/// Such as " (steps 1, 4)" or " (90 steps from 1 to 268)".
std::string listed(const std::string& unit, const std::vector<std::int64_t>& numbers) {
  constexpr std::size_t most_listed = 5;
  if (numbers.empty()) return "";
  if (numbers.size() > most_listed) {
    return fmt::format(" ({} from {} to {})", count_of(std::ssize(numbers), unit), numbers.front(),
                       numbers.back());
  }
  return fmt::format(" ({}{} {})", unit, numbers.size() == 1 ? "" : "s", fmt::join(numbers, ", "));
}

}  // namespace

bool Findings::selects(const std::string& variable) {
  variables_seen_.insert(variable);
  const std::vector<std::string>& wanted = options_.variables;
  return wanted.empty() || std::find(wanted.begin(), wanted.end(), variable) != wanted.end();
}

Tally& Findings::values(const std::string& name) {
  return values_.try_emplace(name, options_.tolerance).first->second;
}

void Findings::differ(const std::string& text, std::optional<std::int64_t> step) {
  std::vector<std::int64_t>& steps = differences_[{text, "step"}];
  if (step) steps.push_back(*step);
}

void Findings::only_in(int side, const std::string& what, const std::string& unit,
                       std::int64_t number) {
  unpaired_[{fmt::format("{}: only in {}", what, name_of_side(side)), unit}].push_back(number);
}

std::int64_t Findings::compared() const {
  std::int64_t count = 0;
  for (const auto& [name, tally] : values_) count += tally.compared();
  return count;
}

std::vector<std::string> Findings::never_compared() const {
  std::vector<std::string> names;
  for (const auto& [name, tally] : values_) {
    if (tally.compared() == 0) names.push_back(name);
  }
  return names;
}

void Findings::check_selection() const {
  const std::string neither = fmt::format("neither {} nor {}", name_of_side(0), name_of_side(1));
  const std::string at_step = options_.step ? fmt::format(" at step {}", *options_.step) : "";
  if (compared() == 0 && differences_.empty() && unpaired_.empty() && options_.variables.empty()) {
    throw InputError(fmt::format("{} holds a saved value{}. Name {}.", neither, at_step,
                                 options_.step ? "a step that was written" : "two runs' folders"));
  }
  const std::vector known(variables_seen_.begin(), variables_seen_.end());
  for (const std::string& name : options_.variables) {
    if (variables_seen_.contains(name)) continue;
    throw InputError(fmt::format(
        "{} has '{}'{}. {}They have: {}.", neither, name, at_step, suggestion(name, known),
        known.empty() ? "nothing" : fmt::to_string(fmt::join(known, ", "))));
  }
}

bool Findings::agree() const {
  const auto agrees = [](const auto& entry) { return entry.second.agrees(); };
  return compared() > 0 && never_compared().empty() && differences_.empty() &&
         (options_.common_steps || unpaired_.empty()) && times_.agrees() &&
         std::all_of(values_.begin(), values_.end(), agrees);
}

std::string Findings::report() const {
  std::string text;
  for (const auto& [name, tally] : values_) {
    text += tally.compared() > 0 ? tally.report(name) : name + ": no value was compared\n";
  }
  if (!times_.all_equal()) text += times_.report("simulated time");
  for (const Remarks* remarks : {&differences_, &unpaired_}) {
    for (const auto& [remark, numbers] : *remarks) {
      text += remark.first + listed(remark.second, numbers) + '\n';
    }
  }
  for (const std::string& line : notes_) text += line + '\n';

  if (compared() == 0) return text + "Different: they have no value in common to compare.\n";
  if (agree()) {
    const auto all_equal = [](const auto& entry) { return entry.second.all_equal(); };
    const bool exact = times_.all_equal() && std::all_of(values_.begin(), values_.end(), all_equal);
    return text + fmt::format("The same{}{}: {} compared.\n", exact ? "" : " within tolerance",
                              unpaired_.empty() ? "" : " in the steps that both have",
                              count_of(compared(), "value"));
  }
  if (options_.common_steps || unpaired_.empty()) return text + "Different.\n";
  return text + "Different. --common-steps leaves out the steps that only one has.\n";
}

}  // namespace selvage::inspect
