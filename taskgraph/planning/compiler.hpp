#pragma once

#include "taskgraph/model/plan.hpp"

namespace selvage {

/// Compiles a program for one rank, from its blocks and their neighbours alone.
Plans compile(const Program& program, const Layout& layout, int rank, const Target& target);

}  // namespace selvage
