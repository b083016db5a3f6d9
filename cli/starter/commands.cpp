#include "cli/starter/commands.hpp"

#include <CLI/CLI.hpp>

#include <iostream>

#include "cli/starter/new_project.hpp"

namespace selvage {

std::vector<Tool> add_starting_tools(CLI::App& app) {
  const auto name = std::make_shared<std::string>();
  CLI::App* command = app.add_subcommand("new", "Write a project with a component of your own");
  command->add_option("name", *name, "Of its folder, program and component, such as heat")
      ->required();
  const auto run = [name](const auto& /*components*/) {
    write_new_project(ProjectName(*name), std::cout);
    return 0;
  };
  return {Tool{command, run}};
}

}  // namespace selvage
