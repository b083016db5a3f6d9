#include "core/settings/sampling_rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/input/refusal.hpp"
#include "core/util/text.hpp"

namespace selvage {
namespace {

constexpr int most_probe_points = 1 << 20;

std::vector<Input> children_tagged(const Input& parent, std::initializer_list<const char*> tags) {
  std::vector<Input> found;
  for (const char* tag : tags) {
    for (const Input& child : parent.children(tag)) found.push_back(child);
  }
  return found;
}

/// The number of points along each of its directions.
std::vector<int> read_point_counts(const Input& element, std::size_t directions) {
  const Input points = element.child("@points");
  const std::vector<double> given = directions == 1 ? std::vector{1.0 * points.value<int>()}
                                                    : points.value<std::vector<double>>();
  const auto is_count = [](double count) { return count >= 2 && count == std::floor(count); };
  if (given.size() != directions || !std::ranges::all_of(given, is_count)) {
    refuse_value(points,
                 fmt::format("a <{}> cannot have '{}' points", tag_of(element),
                             abridged(detail::Element::of(points).text)),
                 directions == 1 ? "Use 2 or more"
                                 : "Give two whole numbers of 2 or more, such as [32, 16]");
  }
  if (given.front() * (directions == 1 ? 1 : given.back()) > most_probe_points) {
    refuse_value(points,
                 fmt::format("a <{}> has over {} points", tag_of(element), most_probe_points),
                 "Use fewer, or save the field");
  }
  return {given.begin(), given.end()};
}

/// Both ends are included.
std::vector<Vec3> evenly_between(Vec3 first, Vec3 last, int count) {
  std::vector<Vec3> positions(count);
  for (int n = 0; n < count; ++n) {
    for (int axis = 0; axis < 3; ++axis)
      positions[n][axis] = std::lerp(first[axis], last[axis], 1.0 * n / (count - 1));
  }
  return positions;
}

std::vector<Vec3> read_line_positions(const Input& line) {
  const auto from = line.get<Vec3>("@from");
  const auto to = line.get<Vec3>("@to");
  return evenly_between(from, to, read_point_counts(line, 1)[0]);
}

std::vector<Vec3> read_plane_positions(const Input& plane) {
  const auto origin = plane.get<Vec3>("@origin");
  const auto point1 = plane.get<Vec3>("@point1");
  const auto point2 = plane.get<Vec3>("@point2");
  const std::vector<int> counts = read_point_counts(plane, 2);
  const std::vector<Vec3> row = evenly_between(origin, point1, counts[0]);
  std::vector<Vec3> positions;
  for (const Vec3& shift : evenly_between({}, point2 - origin, counts[1])) {
    for (const Vec3& position : row) positions.push_back(position + shift);
  }
  return positions;
}

/// A fault in one attribute must not leave the others unknown.
void expect_attributes(const Input& element, std::initializer_list<const char*> names) {
  for (const char* name : names) element.find_child(name);
}

}  // namespace

std::string read_output_name(const Input& attribute) {
  constexpr std::size_t longest = 200;
  auto name = attribute.value<std::string>();
  const auto is_reserved = [](char letter) {
    return letter == '/' || letter == '@' || std::iscntrl(static_cast<unsigned char>(letter)) != 0;
  };
  if (name.size() > longest || name.starts_with('.') || std::ranges::any_of(name, is_reserved)) {
    refuse_value(
        attribute, fmt::format("files cannot hold the name '{}'", abridged(name)),
        fmt::format("Use at most {} characters, no '/' or '@', and no '.' at the start", longest));
  }
  return name;
}

const std::string& tag_of(const Input& element) { return detail::Element::of(element).read_as(); }

std::vector<Input> probe_elements(const Input& archiver) {
  return children_tagged(archiver, {"probe", "line", "plane"});
}

std::vector<Input> statistic_elements(const Input& archiver) {
  return children_tagged(archiver, {"mean", "variance"});
}

ProbeRule read_probe_rule(const Input& element) {
  const std::string& tag = tag_of(element);
  expect_attributes(element, {"@name", "@label", "@every"});
  if (tag == "probe") expect_attributes(element, {"@at"});
  if (tag == "line") expect_attributes(element, {"@from", "@to", "@points"});
  if (tag == "plane") expect_attributes(element, {"@origin", "@point1", "@point2", "@points"});

  ProbeRule rule{element, read_output_name(element.child("@name")),
                 element.get<std::string>("@label")};
  if (tag == "probe") rule.positions = {element.get<Vec3>("@at")};
  if (tag == "line") rule.positions = read_line_positions(element);
  if (tag == "plane") rule.positions = read_plane_positions(element);
  rule.period = element.find<std::int64_t>("@every");
  if (rule.period.value_or(1) < 1)
    refuse_value(element.child("@every"), "'every' is below 1", "Give a number of steps");
  return rule;
}

StatisticRule read_statistic_rule(const Input& element) {
  expect_attributes(element, {"@name", "@start"});
  StatisticRule rule{element, tag_of(element) == "variance", element.get<std::string>("@label")};
  const std::optional<Input> name = element.find_child("@name");
  rule.name = name ? read_output_name(*name) : rule.label + '_' + tag_of(element);
  rule.start = element.find<double>("@start");
  return rule;
}

}  // namespace selvage
