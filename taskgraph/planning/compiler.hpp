#pragma once

#include "core/parallel/thread_pool.hpp"
#include "taskgraph/planning/leaves.hpp"
#include "taskgraph/routes/route_cache.hpp"

namespace selvage {

/// Compiles a program for one rank, from its blocks and their neighbours alone. From one layout to
/// the next it keeps the routes of the blocks, and the leaves of the levels, that have not changed.
/// The plans depend neither on that nor on the threads.
class Compiler {
 public:
  Compiler(const Program& program, int rank);

  Plans compile(const Layout& layout, const Target& target,
                ThreadPool& threads = ThreadPool::serial());

  /// How often it has searched for the points or the routes of a block.
  std::int64_t searches() const { return route_cache_.searches(); }

 private:
  void keep_what_holds(const Layout& layout, const Target& target, ThreadPool& threads);

  const Program& program_;
  int rank_;
  RouteCache route_cache_;
  Leaves leaves_;
  std::optional<Layout> former_layout_;
  Target former_target_;
};

/// For one layout only.
Plans compile(const Program& program, const Layout& layout, int rank, const Target& target);

}  // namespace selvage
