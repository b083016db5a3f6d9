#include "cli/inspect/commands.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

#include "cli/compare/compare.hpp"
#include "cli/drawing/image.hpp"
#include "cli/inspect/extract.hpp"
#include "cli/plot/commands.hpp"
#include "core/util/text.hpp"

namespace selvage::inspect {
namespace {

void add_folder(CLI::App& command, std::filesystem::path& folder) {
  command.add_option("folder", folder, "The run's output folder")->required();
}

Tool add_extract(CLI::App& app) {
  const auto options = std::make_shared<ExtractOptions>();
  CLI::App* command = app.add_subcommand("extract", "Print a saved field as CSV");
  add_folder(*command, options->folder);
  command->add_option("variable", options->variable, "The field")->required();
  command->add_option("--step", options->step, "The step (default: the last output)");
  command->add_option("--level", options->level, "The level (default: 0)");
  return {command, [options](const auto& /*components*/) {
            extract(*options, std::cout);
            return 0;
          }};
}

void add_tolerance(CLI::App& command, const std::string& name, double& tolerance,
                   const std::string& help) {
  const auto take = [&tolerance, name](const std::string& text) {
    tolerance = parse_real(text).value_or(-1);
    if (tolerance < 0) throw CLI::ValidationError(name, "give a finite number that is 0 or more");
  };
  command.add_option_function<std::string>(name, take, help)->type_name("NUMBER");
}

Tool add_compare(CLI::App& app) {
  const auto options = std::make_shared<CompareOptions>();
  CLI::App* command = app.add_subcommand("compare", "Report how two runs differ");
  command->footer("The exit status is 0 if they agree, 1 if they differ, and 2 if it cannot tell.");
  command->add_option("a", options->paths[0], "A run's folder, or a .vtkhdf file")->required();
  command->add_option("b", options->paths[1], "Another")->required();
  add_tolerance(*command, "--abs-tolerance", options->tolerance.absolute,
                "Allow this difference (default: 0)");
  add_tolerance(*command, "--rel-tolerance", options->tolerance.relative,
                "Allow, besides, this share of the larger value (default: 0)");
  CLI::Option* step = command->add_option("--step", options->step, "Compare only this step");
  command->add_option("--variable", options->variables, "Compare only this; may be repeated")
      ->allow_extra_args(false);
  command
      ->add_flag("--common-steps", options->common_steps,
                 "Compare only the steps that both have, as after a restart")
      ->excludes(step);
  return {command,
          [options](const auto& /*components*/) { return compare(*options, std::cout) ? 0 : 1; }};
}

Tool add_plot_if_built(CLI::App& app) {
  if constexpr (has_plots) return add_plot(app);
  return {app.add_subcommand("plot", "Not in this build")->allow_extras(),
          [](const auto& /*components*/) -> int {
            throw InputError(
                "this Selvage was built without plots. Install libpng, stb and a font, and "
                "configure it with -DSELVAGE_PLOTS=ON.");
          }};
}

}  // namespace
}  // namespace selvage::inspect

namespace selvage {

std::vector<Tool> add_inspecting_tools(CLI::App& app) {
  return {inspect::add_extract(app), inspect::add_compare(app), inspect::add_plot_if_built(app)};
}

}  // namespace selvage
