#include "cli/plot/commands.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

#include "cli/plot/plot.hpp"

namespace selvage::inspect {
namespace {

struct PlotRequest {
  PlotOptions options;
  std::optional<std::filesystem::path> output;
  std::string kind;
  Image (*draw)(const PlotOptions&) = nullptr;
};

CLI::App& add_plot_kind(CLI::App& plot, PlotRequest& request, const std::string& kind,
                        Image (*draw)(const PlotOptions&), const std::string& help) {
  CLI::App& command = *plot.add_subcommand(kind, help);
  command.add_option("folder", request.options.folder, "The run's output folder")->required();
  command.add_option("-o,--output", request.output, "The PNG file (default: named after the plot)");
  command.callback([&request, kind, draw] {
    request.kind = kind;
    request.draw = draw;
  });
  return command;
}

void add_step_option(CLI::App& command, PlotOptions& options) {
  command.add_option("--step", options.step, "The step (default: the last output)");
}

void add_along_option(CLI::App& command, int& along, const std::string& help) {
  command
      .add_option_function<std::string>(
          "--along", [&along](const std::string& axis) { along = axis.front() - 'x'; }, help)
      ->check(CLI::IsMember({"x", "y", "z"}));
}

void add_place_options(CLI::App& command, PlotOptions& options) {
  add_step_option(command, options);
  command.add_option("--level", options.level, "The finest level to show (default: all)");
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name(1, "xyz"[axis]);
    command.add_option("--" + name, options.at[axis], "Cut the domain at this " + name);
  }
}

void add_value_options(CLI::App& command, PlotOptions& options, const std::string& variable) {
  command.add_option("variable", options.variable, variable)->required();
  command.add_option("--component", options.component,
                     "x, y, z, a member of an array, a number from 0, or magnitude");
  command
      .add_option_function<std::pair<double, double>>(
          "--range", [&options](const auto& range) { options.range = range; },
          "The ends of the scale (default: those of the values)")
      ->type_name("LOW HIGH");
  command.add_flag("--log", options.logarithmic, "Use a logarithmic scale");
}

int save_plot(const PlotRequest& request) {
  const std::string& variable = request.options.variable;
  const std::filesystem::path file =
      request.output.value_or((variable.empty() ? "" : variable + '_') + request.kind + ".png");
  request.draw(request.options).save(file);
  std::cout << file.string() << '\n';
  return 0;
}

}  // namespace

Tool add_plot(CLI::App& app) {
  const auto request = std::make_shared<PlotRequest>();
  PlotOptions& options = request->options;
  CLI::App* plot =
      app.add_subcommand("plot", "Draw a slice, the patches, particles, a line or a series as PNG");

  CLI::App& slice = add_plot_kind(*plot, *request, "slice", plot_slice, "A plane of a field");
  add_value_options(slice, options, "The field");
  add_place_options(slice, options);

  add_place_options(
      add_plot_kind(*plot, *request, "patches", plot_patches, "A plane's patches and their owners"),
      options);

  CLI::App& line = add_plot_kind(*plot, *request, "line", plot_line, "A field along an axis");
  add_value_options(line, options, "The field");
  add_place_options(line, options);
  add_along_option(line, options.along, "The axis (default: x)");

  CLI::App& particles =
      add_plot_kind(*plot, *request, "particles", plot_particles, "Particles, coloured by a value");
  add_value_options(particles, options, "The particle field");
  add_step_option(particles, options);
  add_along_option(particles, options.view_along, "The axis of the view (default: z)");

  add_value_options(
      add_plot_kind(*plot, *request, "series", plot_series, "A reduction over the run"), options,
      "The reduction");

  // CLI11's own complaint would not name the kinds. This comes last, or they would inherit it.
  plot->allow_extras()->require_subcommand(0, 1)->callback([plot] {
    if (!plot->get_subcommands().empty() && plot->remaining().empty()) return;
    throw CLI::ValidationError("plot", "start with slice, patches, particles, line or series");
  });
  return {plot, [request](const auto& /*components*/) { return save_plot(*request); }};
}

}  // namespace selvage::inspect
