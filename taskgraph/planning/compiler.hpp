#pragma once

#include "taskgraph/model/plan.hpp"

namespace selvage {

/// The threads that may share the search for routes. The plans do not depend on them.
struct PlanningThreads {
  int count = 1;
  std::function<void(int thread)> pin = nullptr;
};

/// Compiles a program for one rank, from its blocks and their neighbours alone.
Plans compile(const Program& program, const Layout& layout, int rank, const Target& target,
              const PlanningThreads& threads = {});

}  // namespace selvage
