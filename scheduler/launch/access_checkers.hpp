#pragma once

#include <selvage/detail/sweep.hpp>

#include "taskgraph/model/program.hpp"

namespace selvage {

/// One for each argument of the task.
std::vector<detail::AccessChecker> checkers_of(const Program& program, const Task& task);

}  // namespace selvage
