#include "cli/compare/tally.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/grid/box_set.hpp"
#include "simulation/results/stored_field.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::inspect {

bool Tolerance::allows(long double a, long double b) const {
  return std::abs(a - b) <= absolute + relative * std::max(std::abs(a), std::abs(b));
}

void Tally::add_unequal(const Pair& pair) {
  // A long double holds any 64-bit integer, and the difference of any two doubles.
  const auto widen = [](auto number) { return static_cast<long double>(number); };
  const long double a = std::visit(widen, pair.a);
  const long double b = std::visit(widen, pair.b);
  ++unequal_;
  if (!std::isfinite(a) || !std::isfinite(b)) {
    ++beyond_tolerance_;
    if (non_finite_unlike_++ == 0) first_non_finite_ = pair;
    return;
  }
  if (!tolerance_.allows(a, b)) ++beyond_tolerance_;
  const long double absolute = std::abs(a - b);
  const long double relative = absolute / std::max(std::abs(a), std::abs(b));
  if (absolute > absolute_.size) absolute_ = {absolute, pair};
  if (relative > relative_.size) relative_ = {relative, pair};
}

std::string Tally::describe(const Pair& pair) {
  const auto& [step, line, index, component, particle] = pair.location;
  std::vector<std::string> parts;
  if (step) parts.push_back(fmt::format("step {}", *step));
  if (line) parts.push_back(fmt::format("line {}", *line));
  if (index) parts.push_back("index " + to_string(*index));
  if (particle) parts.push_back(fmt::format("particle {}", *particle));
  if (!component.empty()) parts.push_back("component " + component);
  const auto spell = [](auto number) { return fmt::to_string(number); };
  return fmt::format("at {}: {} against {}", fmt::join(parts, ", "), std::visit(spell, pair.a),
                     std::visit(spell, pair.b));
}

std::string Tally::report(const std::string& name) const {
  const std::string values = count_of(compared_, "value");
  std::string text = name + ": ";
  if (all_equal()) {
    text += fmt::format("equal in {}\n", values);
  } else if (agrees()) {
    text += fmt::format("within tolerance in {}\n", values);
  } else {
    text += fmt::format("differs in {} of {}\n", beyond_tolerance_, values);
  }
  if (absolute_.size > 0) {
    text += fmt::format("  largest absolute difference {:.6g} {}\n", absolute_.size,
                        describe(absolute_.pair));
    text += fmt::format("  largest relative difference {:.6g} {}\n", relative_.size,
                        describe(relative_.pair));
  }
  if (non_finite_unlike_ > 0) {
    text += fmt::format("  NaN or infinite, and unlike: {}, first {}\n",
                        count_of(non_finite_unlike_, "value"), describe(first_non_finite_));
  }
  if (non_finite_alike_ > 0) {
    text += fmt::format("  NaN or infinite in both: {}\n", count_of(non_finite_alike_, "value"));
  }
  return text;
}

}  // namespace selvage::inspect
