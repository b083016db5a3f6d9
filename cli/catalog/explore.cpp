#include "cli/catalog/explore.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cli/catalog/listing_rows.hpp"

namespace selvage {
namespace {

using Section = Listing DryRun::*;

/// Several, since a component may refuse one, and to tell a constant from a computed value.
constexpr std::array samples{StandIns{1, 8}, StandIns{0.25, 12}, StandIns{10, 16}};
/// Only if those are all refused, as frequencies in hertz are. As a count, it would take long.
constexpr double large_number = 1e5;
/// A component may read a tree of any depth.
constexpr std::size_t most_nested_settings = 4;
/// For a description, and for a line of the list of components.
constexpr std::size_t most_cases(Detail detail) { return detail == Detail::all ? 500 : 60; }

/// The component under some settings, which are those of `parent` and one more.
struct Case {
  std::vector<Setting> settings;
  std::size_t parent = 0;
  DryRun seen = {};
};

const ListingRow* row_named(const Listing& rows, const std::string& name) {
  const auto found =
      std::find_if(rows.begin(), rows.end(), [&](const ListingRow& row) { return row[0] == name; });
  return found == rows.end() ? nullptr : &*found;
}

void mark_what_varies(DryRun& seen, const DryRun& other) {
  const auto mark = [&](Section section, std::size_t cell, const char* text) {
    for (ListingRow& row : seen.*section) {
      const ListingRow* counterpart = row_named(other.*section, row[0]);
      if (counterpart != nullptr && (*counterpart)[cell] != row[cell]) row[cell] = text;
    }
  };
  mark(&DryRun::inputs, listing_cell::input_default, "default computed");
  mark(&DryRun::variables, listing_cell::variable_outside, "walls: set by its inputs");
}

DryRun over_samples(const ComponentType& type, const std::vector<std::string>& overrides,
                    const std::vector<Setting>& settings, Detail detail) {
  DryRun with_walls;
  // A component whose fields have no walls may need a periodic grid.
  for (const bool is_periodic : {false, true}) {
    std::vector<DryRun> all;
    for (StandIns sample : samples) {
      sample.is_periodic = is_periodic;
      all.push_back(run_dry(type, overrides, settings, sample));
      if (detail == Detail::names && !all.back().obstacle) break;
    }
    const auto whole =
        std::find_if(all.begin(), all.end(), [](const DryRun& each) { return !each.obstacle; });
    DryRun seen = whole == all.end() ? all.front() : *whole;
    for (const DryRun& other : all) mark_what_varies(seen, other);
    if (!seen.obstacle) return seen;
    if (!is_periodic) with_walls = std::move(seen);
  }
  DryRun large = run_dry(type, overrides, settings, {large_number, samples.front().cells});
  return large.obstacle ? std::move(with_walls) : std::move(large);
}

/// Tries each alternative once, under the settings that first brought it up.
std::vector<Case> list_cases(const ComponentType& type, const std::vector<std::string>& overrides,
                             Detail detail) {
  std::vector<Case> cases(1);
  std::set<std::pair<std::vector<std::string>, std::string>> tried;
  for (std::size_t n = 0; n < cases.size(); ++n) {
    cases[n].seen = over_samples(type, overrides, cases[n].settings, detail);
    const Case current = cases[n];
    if (current.settings.size() == most_nested_settings) continue;
    for (const Setting& setting : current.seen.alternatives) {
      if (cases.size() == most_cases(detail) || !tried.emplace(setting.path, setting.value).second)
        continue;
      cases.push_back({current.settings, n});
      cases.back().settings.push_back(setting);
    }
  }
  return cases;
}

std::string path_of(const Setting& setting) { return fmt::to_string(fmt::join(setting.path, "/")); }

/// The inputs that are read only to refuse all but their default, or their absence.
std::vector<std::string> refused_inputs(const ComponentType& type,
                                        const std::vector<std::string>& overrides,
                                        const std::vector<Case>& cases) {
  std::set<std::string> settled;
  std::vector<std::string> refused;
  for (const Case& each : cases) {
    for (const Setting& departure : each.seen.departures) {
      const std::string path = path_of(departure);
      if (settled.contains(path)) continue;
      std::vector<Setting> settings = each.settings;
      settings.push_back(departure);
      const DryRun seen = run_dry(type, overrides, settings, samples[0]);
      if (seen.unsupported.contains(path)) refused.push_back(path);
      // Under these settings, another fault may have taken it away unread.
      const auto is_absent = [&](const Setting& other) { return other.path == departure.path; };
      if (std::none_of(seen.departures.begin(), seen.departures.end(), is_absent))
        settled.insert(path);
    }
  }
  return refused;
}

std::string setting_in_words(const Setting& setting) {
  return setting.path.back() + (setting.value.empty() ? "" : "=" + setting.value);
}

/// A task of one name may differ from case to case, and then each form is listed.
bool has_row(const Case& each, Section section, const ListingRow& row) {
  const Listing& rows = each.seen.*section;
  if (section == &DryRun::initial_tasks || section == &DryRun::stepping_tasks) {
    return std::find(rows.begin(), rows.end(), row) != rows.end();
  }
  return row_named(rows, row[0]) != nullptr;
}

/// The settings that bring a row about, or else those that do away with it.
std::string condition_of(const std::vector<Case>& cases, Section section, const ListingRow& row) {
  const bool is_usual = has_row(cases[0], section, row);
  std::vector<std::string> changes;
  for (const Case& each : cases) {
    if (each.settings.empty() || has_row(each, section, row) == is_usual ||
        has_row(cases[each.parent], section, row) != is_usual || (is_usual && each.seen.obstacle)) {
      continue;
    }
    const Setting& last = each.settings.back();
    if (!row[0].starts_with(path_of(last) + "/")) changes.push_back(setting_in_words(last));
  }
  if (changes.empty()) return "";
  return fmt::format("{} {}", is_usual ? "not with" : "with", fmt::join(changes, " or "));
}

Listing merged(const std::vector<Case>& cases, Section section) {
  Case all;
  Listing& rows = all.seen.*section;
  for (const Case& each : cases) {
    for (const ListingRow& row : each.seen.*section) {
      if (!has_row(all, section, row)) rows.push_back(row);
      // The type of an optional element shows only when it is there.
      for (ListingRow& known : rows) {
        if (known[0] == row[0] && known[1].empty()) known[1] = row[1];
      }
    }
  }
  for (ListingRow& row : rows) row.push_back(condition_of(cases, section, row));
  return rows;
}

}  // namespace

DryRun explore(const ComponentType& type, const std::vector<std::string>& overrides,
               Detail detail) {
  const std::vector<Case> cases = list_cases(type, overrides, detail);
  DryRun all;
  for (const Section section : {&DryRun::inputs, &DryRun::variables, &DryRun::labels,
                                &DryRun::initial_tasks, &DryRun::stepping_tasks}) {
    all.*section = merged(cases, section);
  }
  const auto order_of = [&](const ListingRow& row) {
    const bool has_no_effect = row[listing_cell::input_default].empty();
    return std::tuple(has_no_effect, !row[0].starts_with(type.block + "/"), row[0]);
  };
  std::ranges::sort(all.inputs, {}, order_of);
  std::erase_if(all.inputs, [&](const ListingRow& row) { return row[0] == type.block; });
  for (const std::string& path : refused_inputs(type, overrides, cases)) {
    std::erase_if(all.inputs,
                  [&](const ListingRow& row) { return (row[0] + "/").starts_with(path + "/"); });
  }

  all.unread = cases[0].seen.unread;
  for (const Case& each : cases) {
    const std::vector<std::string>& unread = each.seen.unread;
    std::erase_if(all.unread, [&](const std::string& place) {
      return std::find(unread.begin(), unread.end(), place) == unread.end();
    });
    if (!each.seen.obstacle || all.obstacle) continue;
    all.obstacle =
        (each.settings.empty() ? "" : "with " + setting_in_words(each.settings.back()) + ", ") +
        *each.seen.obstacle;
  }
  if (cases.size() == most_cases(detail) && !all.obstacle)
    all.obstacle = "it has too many options to try all.";
  return all;
}

}  // namespace selvage
