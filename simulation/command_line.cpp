#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include <sstream>

#include "catalog/commands.hpp"
#include "inspect/commands.hpp"
#include "starter/commands.hpp"

namespace selvage {
namespace {

/// An option whose text `parse` turns into `value`, or refuses.
template <class T, class Parse>
CLI::Option* add_parsed(CLI::App& app, const std::string& name, T& value, Parse parse,
                        const std::string& help) {
  const auto take = [&value, parse, name](const std::string& text) {
    try {
      value = parse(text);
    } catch (const InputError& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return app.add_option_function<std::string>(name, take, help);
}

std::optional<bool> parse_switch(const std::string& text) {
  if (text != "auto" && text != "on" && text != "off") throw InputError("use auto, on or off");
  return text == "auto" ? std::nullopt : std::optional(text == "on");
}

bool parse_on_or_off(const std::string& text) {
  if (text != "on" && text != "off") throw InputError("use on or off");
  return text == "on";
}

bool parse_offload(const std::string& text) {
  if (text != "async" && text != "sync") throw InputError("use async or sync");
  return text == "sync";
}

std::vector<CLI::Option*> add_device_options(CLI::App& app, DeviceOptions& devices) {
  return {
      add_parsed(app, "--devices", devices.request, parse_devices,
                 "all (the default), none, a list such as 0,1, logical:N, emulated:N or cacheless")
          ->type_name("SPEC"),
      app.add_option("--device-policy", devices.policy,
                     "affinity (the default), compact, round-robin, random or dynamic")
          ->type_name("NAME"),
      add_parsed(app, "--device-memory", devices.memory, parse_size,
                 "Use no more of each device, such as 64MiB, and stream the rest through it")
          ->type_name("SIZE"),
      add_parsed(app, "--host-share", devices.host_share, parse_host_share,
                 "Run this part of the patches on the cores, such as 0.1; auto measures it")
          ->type_name("SHARE"),
      add_parsed(app, "--gpu-aware-mpi", devices.gpu_aware_mpi, parse_switch,
                 "Whether MPI takes device memory: auto (the default), on or off")
          ->type_name("WHEN"),
      add_parsed(app, "--offload", devices.synchronous, parse_offload,
                 "async (the default), or sync to wait for each launch")
          ->type_name("HOW")};
}

}  // namespace

Command parse_command_line(int argc, const char* const* argv) {
  constexpr int most_threads = 4096;
  RunOptions run;
  CLI::App app("Runs a simulation from a UPS input file.", "selvage");
  app.set_version_flag("--version", "Selvage " SELVAGE_VERSION);
  std::vector<CLI::Option*> run_options{
      app.add_option("input", run.input, "The input file")->type_name("FILE"),
      app.add_option("--threads", run.threads,
                     "Workers per rank (default: its share of the cores, or 1 if a GPU does all)")
          ->check(CLI::Range(1, most_threads)),
      app.add_option("--set", run.overrides, "Override an input value, as in Time/maxTime=2")
          ->type_name("PATH=VALUE")
          ->allow_extra_args(false),
      add_parsed(app, "--scratchpad", run.scratchpad, parse_size,
                 "Run kernels through tiles of at most this size, such as 64KiB")
          ->type_name("SIZE"),
      add_parsed(app, "--reuse", run.reuse, parse_on_or_off,
                 "on (the default): tasks and steps take data while it is still in cache")
          ->type_name("on|off"),
      app.add_flag("--check-access,!--no-check-access", run.check_access,
                   "Stop at a read beyond a halo, or of a value that was never written"),
      app.add_flag("--check", run.check_only, "Validate the input and compile it, but do not run"),
      app.add_option("--report", run.report, "Write measurements as JSON")->type_name("FILE"),
      app.add_option("--graph", run.graph, "Write the task graph as DOT")->type_name("FILE"),
      app.add_option("--trace", run.trace, "Write a timeline for Perfetto")->type_name("FILE")};
  for (CLI::Option* option : add_device_options(app, run.devices)) run_options.push_back(option);

  std::vector<Tool> tools;
  for (const auto add_tools : {add_catalog_tools, add_inspecting_tools, add_starting_tools}) {
    for (const Tool& tool : add_tools(app)) tools.push_back(tool);
  }
  for (const Tool& tool : tools) {
    for (CLI::Option* option : run_options) tool.command->excludes(option);
  }

  try {
    app.parse(argc, argv);
    for (const Tool& tool : tools) {
      if (tool.command->parsed()) return Tool{nullptr, tool.run};
    }
    if (run.input.empty()) throw CLI::RequiredError("An input file");
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    return Reply{text.str(), false};
  } catch (const CLI::ParseError& error) {
    return Reply{std::string(error.what()) + ". See selvage --help.", true};
  }
  return run;
}

}  // namespace selvage
