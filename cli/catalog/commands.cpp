#include "cli/catalog/commands.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

#include "cli/catalog/describe.hpp"
#include "core/parallel/communicator.hpp"

namespace selvage {
namespace {

/// A component may call MPI while it is constructed, as it can in a run.
int print_under_mpi(const std::function<std::string()>& make_text) {
  int argc = 0;
  char** argv = nullptr;
  const MpiSession mpi(argc, argv);
  const std::string text = make_text();
  if (Communicator().is_root()) std::cout << text;
  return 0;
}

Tool add_components(CLI::App& app) {
  return {app.add_subcommand("components", "List the components of this program"),
          [](const auto& components) {
            return print_under_mpi([&] { return list_components(components); });
          }};
}

Tool add_describe(CLI::App& app) {
  const auto options = std::make_shared<DescribeOptions>();
  CLI::App* command =
      app.add_subcommand("describe", "List a component's inputs, variables and tasks");
  command->add_option("name", options->name, "The component")->required();
  command->add_option("--set", options->overrides, "Give it an input value, as in Wave/radius=2")
      ->type_name("PATH=VALUE")
      ->allow_extra_args(false);
  return {command, [options](const auto& components) {
            return print_under_mpi([&] { return describe_component(*options, components); });
          }};
}

}  // namespace

std::vector<Tool> add_catalog_tools(CLI::App& app) {
  return {add_components(app), add_describe(app)};
}

}  // namespace selvage
