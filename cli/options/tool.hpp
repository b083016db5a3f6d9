#pragma once

#include <selvage/component.hpp>

#include <functional>

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's, whose header is slow to compile
class App;
}

namespace selvage {

/// A subcommand, which needs no MPI. Once `command` is parsed, `run` gives the exit status.
struct Tool {
  CLI::App* command;
  std::function<int(const std::vector<ComponentType>& components)> run;
};

}  // namespace selvage
