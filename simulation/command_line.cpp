#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include <sstream>

namespace selvage {

Command parse_command_line(int argc, const char* const* argv) {
  constexpr int most_threads = 4096;
  RunOptions run;
  std::string devices = "all";
  CLI::App app("Runs a simulation from a UPS input file.", "selvage");
  app.set_version_flag("--version", "Selvage " SELVAGE_VERSION);
  const std::vector<CLI::Option*> run_options{
      app.add_option("input", run.input, "The input file")->type_name("FILE"),
      app.add_option("--threads", run.threads,
                     "Workers per rank (default: its share of the cores, or 1 with a GPU)")
          ->check(CLI::Range(1, most_threads)),
      app.add_option("--set", run.overrides, "Override an input value, as in Time/maxTime=2")
          ->type_name("PATH=VALUE")
          ->allow_extra_args(false),
      app.add_option("--devices", devices, "Run on a GPU if the build has any, or on the cores")
          ->check(CLI::IsMember({"all", "none"})),
      app.add_flag("--check", run.check_only, "Validate the input and compile it, but do not run"),
      app.add_option("--report", run.report, "Write measurements as JSON")->type_name("FILE"),
      app.add_option("--graph", run.graph, "Write the task graph as DOT")->type_name("FILE")};

  ExtractOptions extract;
  CLI::App& extracting = *app.add_subcommand("extract", "Print a saved field as CSV");
  extracting.add_option("folder", extract.folder, "The run's output folder")->required();
  extracting.add_option("variable", extract.variable, "The field")->required();
  extracting.add_option("--step", extract.step, "The step (default: the last output)");
  extracting.add_option("--level", extract.level, "The level (default: 0)");
  for (CLI::Option* option : run_options) extracting.excludes(option);

  try {
    app.parse(argc, argv);
    if (extracting.parsed()) return extract;
    if (run.input.empty()) throw CLI::RequiredError("An input file");
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    return Reply{text.str(), false};
  } catch (const CLI::ParseError& error) {
    return Reply{std::string(error.what()) + ". See selvage --help.", true};
  }
  run.use_gpu = devices == "all";
  return run;
}

}  // namespace selvage
