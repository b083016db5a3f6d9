#include "commands.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

#include "extract.hpp"

namespace selvage {
namespace {

Tool add_extract(CLI::App& app) {
  const auto options = std::make_shared<ExtractOptions>();
  CLI::App* command = app.add_subcommand("extract", "Print a saved field as CSV");
  command->add_option("folder", options->folder, "The run's output folder")->required();
  command->add_option("variable", options->variable, "The field")->required();
  command->add_option("--step", options->step, "The step (default: the last output)");
  command->add_option("--level", options->level, "The level (default: 0)");
  return {command, [options](const auto& /*components*/) {
            extract(*options, std::cout);
            return 0;
          }};
}

}  // namespace

std::vector<Tool> add_inspecting_tools(CLI::App& app) { return {add_extract(app)}; }

}  // namespace selvage
