#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// The tasks, their exchanges and the data that flows between them, for Graphviz.
std::string to_dot(const Program& program);

}  // namespace selvage
