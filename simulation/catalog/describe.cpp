#include "describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "encoding.hpp"
#include "survey.hpp"
#include "text.hpp"
#include "wording.hpp"

namespace selvage {
namespace {

std::string aligned(Listing rows, std::string_view indent) {
  std::vector<std::size_t> widths(rows.front().size());
  for (ListingRow& row : rows) {
    for (std::size_t cell = 0; cell < row.size(); ++cell) {
      row[cell] = printable(squeeze_blanks(row[cell]));
      widths[cell] = std::max(widths[cell], row[cell].size());
    }
  }
  std::string text;
  for (const ListingRow& row : rows) {
    text += indent;
    for (std::size_t cell = 0; cell < row.size(); ++cell) {
      if (widths[cell] > 0) text += fmt::format("{:{}}", row[cell], widths[cell] + 2);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string titled(std::string_view title, const Listing& rows) {
  return fmt::format("\n{}\n{}", title, rows.empty() ? "  none\n" : aligned(rows, "  "));
}

const ComponentType& type_named(const std::string& name, const std::vector<ComponentType>& types) {
  std::vector<std::string> names;
  for (const ComponentType& type : types) {
    if (lower_case(type.name) == lower_case(name)) return type;
    names.push_back(type.name);
  }
  throw InputError(fmt::format("there is no component '{}'. {}Use one of: {}.", name,
                               suggestion(name, names), fmt::join(names, ", ")));
}

ListingRow summary_of(const ComponentType& type) {
  const Rehearsal seen = survey(type);
  std::vector<std::string> inputs;
  for (const ListingRow& row : seen.inputs) {
    if (row[listing_cell::input_default].empty()) continue;  // It has no effect.
    inputs.push_back(
        row[0].substr(row[0].starts_with(type.block + "/") ? type.block.size() + 1 : 0));
  }
  std::vector<std::string> savable;
  for (const ListingRow& row : seen.variables) {
    if (!row[listing_cell::variable_savable].empty()) savable.push_back(row[0]);
  }
  if (seen.obstacle) savable.emplace_back("...");
  return {type.name, fmt::format("<{}>", type.block), fmt::to_string(fmt::join(inputs, ", ")),
          fmt::to_string(fmt::join(savable, ", "))};
}

}  // namespace

std::string list_components(const std::vector<ComponentType>& components) {
  Listing rows{{"Component", "Block", "Inputs", "Can save"}};
  for (const ComponentType& type : components) rows.push_back(summary_of(type));
  return aligned(rows, "");
}

std::string describe_component(const DescribeOptions& options,
                               const std::vector<ComponentType>& components) {
  const ComponentType& type = type_named(options.name, components);
  const Rehearsal seen = survey(type, options.overrides);
  if (!seen.unread.empty() && !seen.obstacle) {
    throw InputError(
        fmt::format("{}: {} does not read this. Describe it without, to see what it does.",
                    seen.unread.front(), type.name));
  }
  std::string text = fmt::format("<SimulationComponent type=\"{}\"/>\n", type.name);
  text += titled("Inputs", seen.inputs) + titled("Variables", seen.variables);
  if (!seen.labels.empty()) text += titled("Labels of boundary conditions", seen.labels);
  text += titled("Tasks of step 0", seen.initial_tasks);
  text += titled("Tasks of each later step", seen.stepping_tasks);
  if (seen.obstacle) {
    text += fmt::format(
        "\nThis may be incomplete, since the set-up stopped: {}\nGive it what it needs with "
        "--set.\n",
        *seen.obstacle);
  }
  return text;
}

}  // namespace selvage
