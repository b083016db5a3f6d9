#pragma once

#include "scheduler/backend/backend.hpp"
#include "taskgraph/locality/scratchpad.hpp"

namespace selvage {

/// How a run's kernels execute, beyond where.
struct KernelOptions {
  std::optional<std::int64_t> scratchpad = std::nullopt;
  bool check_access = false;
  bool times_tiles = false;
};

/// The tiles and access checkers of a run's tasks, made once and kept as long as its launchers.
/// Any thread may ask for them.
class KernelModes {
 public:
  KernelModes(const Program& program, const Backend& backend, const KernelOptions& options)
      : program_(program), backend_(backend), options_(options) {}

  bool is_tiled(const Task& task) const { return budget_of(task, options_.scratchpad).has_value(); }
  /// Null if the task runs directly. `device` is where the piece belongs.
  const detail::Tiles* tiles_for(const Task& task, const Box& piece, int device);
  /// Null unless access is checked.
  const detail::AccessChecker* checkers_for(const Task& task);

  /// What one step of a plan moves through scratchpads.
  detail::Traffic traffic_of(const Plan& plan);
  /// So far, if tiles are timed.
  double tile_kernel_seconds() const { return tile_kernel_seconds_; }

 private:
  const Program& program_;
  const Backend& backend_;
  KernelOptions options_;
  std::mutex mutex_;
  std::atomic<double> tile_kernel_seconds_ = 0;
  std::map<std::tuple<const Task*, int, int, int, bool>, detail::Tiles> tiles_;
  std::map<const Task*, std::vector<detail::AccessChecker>> checkers_;
};

}  // namespace selvage
