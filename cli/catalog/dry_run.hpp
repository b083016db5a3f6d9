// What a component asks for and declares when it is set up once, without an input file.
#pragma once

#include <selvage/component.hpp>

#include <set>

namespace selvage {

/// A value for the element at a path below the root. An empty one only adds the element.
struct Setting {
  std::vector<std::string> path;
  std::string value;
};

/// What stands in for the input.
struct StandIns {
  double number;  ///< Each required number.
  int cells;      ///< Along each axis.
  bool is_periodic = false;
};

/// A row of a table. Its first cell tells it from the others.
using ListingRow = std::vector<std::string>;
using Listing = std::vector<ListingRow>;

struct DryRun {
  Listing inputs;         ///< Path, type, default, remark.
  Listing variables;      ///< Name, kind, type, "savable", walls.
  Listing initial_tasks;  ///< Name, kind, accesses.
  Listing stepping_tasks;
  Listing labels;  ///< Of boundary conditions: label, default.

  /// What could make the component read or declare something else.
  std::vector<Setting> alternatives;
  /// For each input, a setting that departs from its default.
  std::vector<Setting> departures;
  /// Paths of the inputs that the component refused as not supported.
  std::set<std::string> unsupported;
  /// Why the set-up did not get to its end.
  std::optional<std::string> obstacle;
  /// Paths of the overrides that it did not read.
  std::vector<std::string> unread;
};

DryRun run_dry(const ComponentType& type, const std::vector<std::string>& overrides,
               const std::vector<Setting>& settings, StandIns sample);

}  // namespace selvage
