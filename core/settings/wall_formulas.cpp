#include "core/settings/wall_formulas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/input/element.hpp"
#include "core/settings/expression.hpp"
#include "core/settings/face_shape.hpp"
#include "core/util/text.hpp"

namespace selvage {
namespace {

/// A side may have very many points. The sample includes the first and the last.
std::vector<Int3> sample_of_box(const Box& box) {
  constexpr int most_intervals = 32;
  const Int3 last = box.extent() - Int3::filled(1);
  std::vector<Int3> sample;
  for_each_index(Box{{}, box.extent()} & Box{{}, Int3::filled(most_intervals + 1)}, [&](Int3 n) {
    for (int axis = 0; axis < 3; ++axis) {
      if (last[axis] > most_intervals)
        n[axis] = static_cast<int>(std::int64_t{n[axis]} * last[axis] / most_intervals);
    }
    sample.push_back(box.lo + n);
  });
  return sample;
}

bool names_the_time(const std::string& text) {
  const std::string padded = ' ' + text + ' ';
  const auto is_letter = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  for (std::size_t at = 1; at + 1 < padded.size(); ++at) {
    if (padded[at] == 't' && !is_letter(padded[at - 1]) && !is_letter(padded[at + 1])) return true;
  }
  return false;
}

void add_timed_places(const detail::Element& element, std::vector<std::string>& places) {
  for (const auto& child : element.children) {
    const bool is_value =
        element.name == "BCType" && (!child->is_attribute() || child->name == "@value");
    if (is_value && names_the_time(child->text) && std::ranges::count(places, child->place) == 0)
      places.push_back(child->place);
    add_timed_places(*child, places);
  }
}

std::optional<Input> value_of(const BoundaryCondition& condition) {
  const std::optional<Input> attribute = condition.entry.find_child("@value");
  return attribute ? attribute : condition.entry.find_child("value");
}

}  // namespace

bool has_wall_formula(const BoundaryCondition& condition) {
  const std::optional<Input> value = value_of(condition);
  const std::string kind = lower_case(condition.kind);
  // The value of a tabulated condition is a name.
  return value && kind != "symmetry" && kind != "tabulated" && holds_formula(*value);
}

void check_wall_formula(const BoundaryCondition& condition, const BoxSet& zone, Face face,
                        const Points& points) {
  const std::optional<Input> value = value_of(condition);
  if (!value || !has_wall_formula(condition)) return;
  const Expression expression(*value);
  const std::optional<Input> times = condition.entry.root().find_child("Time");
  const double start = times ? times->find<double>("initTime").value_or(0) : 0;
  const bool is_timed = std::ranges::count(expression.operations(), detail::Operation::t) > 0;
  std::vector<double> values(expression.components());
  for (const Box& box : zone) {
    for (const Int3 index : sample_of_box(box)) {
      const Vec3 at = position_on_wall(points, face, index);
      expression.evaluate(at, start, values.begin());
      if (std::ranges::all_of(values, [](double each) { return std::isfinite(each); })) continue;
      refuse_formula(*value,
                     fmt::format("is not finite at [{}, {}, {}]{}", at[0], at[1], at[2],
                                 is_timed ? fmt::format(" and t = {}", start) : ""),
                     "Correct it");
    }
  }
}

std::vector<std::string> places_of_timed_formulas(const Input& root) {
  std::vector<std::string> places;
  add_timed_places(detail::Element::of(root), places);
  return places;
}

}  // namespace selvage
