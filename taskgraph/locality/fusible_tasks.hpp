#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// Kernels of a step that pass fields to each other through memory, and to no other task.
struct FusibleTasks {
  std::vector<std::string> names;
  int bytes = 0;        ///< That all their arguments move for a cell,
  int saved_bytes = 0;  ///< and of those, what a chain would keep in registers.
};

std::vector<FusibleTasks> find_fusible_tasks(const Program& program);

}  // namespace selvage
