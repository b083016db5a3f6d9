// What a component asks for and declares when it is set up once, without an input file.
#pragma once

#include <selvage/component.hpp>

namespace selvage {

/// A value for the element at a path below the root. An empty one only adds the element.
struct Setting {
  std::vector<std::string> path;
  std::string value;
};

/// What stands in for the input.
struct Sample {
  double number;  ///< Each required number.
  int cells;      ///< Along each axis.
};

struct Rehearsal {
  /// A row of a table. Its first cell tells it from the others.
  using Row = std::vector<std::string>;

  std::vector<Row> inputs;         ///< Path, type, default, remark.
  std::vector<Row> variables;      ///< Name, kind, type, "savable", walls.
  std::vector<Row> initial_tasks;  ///< Name, kind, accesses.
  std::vector<Row> stepping_tasks;
  std::vector<Row> labels;  ///< Of boundary conditions: label, default.

  /// What could make the component read or declare something else.
  std::vector<Setting> alternatives;
  /// Why the set-up did not get to its end.
  std::optional<std::string> obstacle;
  /// Paths of the overrides that it did not read.
  std::vector<std::string> unread;
};

Rehearsal rehearse(const ComponentType& type, const std::vector<std::string>& overrides,
                   const std::vector<Setting>& settings, Sample sample);

}  // namespace selvage
