#pragma once

#include "scheduler/executor/executor.hpp"
#include "scheduler/jobs/job_context.hpp"

namespace selvage {

/// Keeps a copy of what a step changes in place, so that the step can be undone. Arrays are copied
/// with their ghosts and within their own memory, so neither call sends a message. No job may be
/// running during any call.
class StepBackup {
 public:
  explicit StepBackup(const JobContext& context);

  void save(Executor& executor, std::int64_t step) { copy(executor, step, false); }
  void restore(Executor& executor, std::int64_t step) { copy(executor, step, true); }
  /// Frees the copies of the particles.
  void release() { columns_.clear(); }

 private:
  class HostCopyJob;
  struct Copy {
    std::byte* to;
    const std::byte* from;
    std::int64_t bytes;
  };
  struct Column {
    Memory memory;
    std::int64_t bytes = 0;
  };

  static std::vector<JobGraph::Vertex> copy_jobs(const std::vector<Copy>& copies, int workers);
  /// The variable's own bytes on a block, and where their copy starts.
  std::pair<std::span<std::byte>, std::byte*> locate(const Program::Backup& backup, int block);
  void copy(Executor& executor, std::int64_t step, bool restores);

  const JobContext& context_;
  std::map<std::pair<int, int>, Column> columns_;  // by particle variable and block
  std::vector<Copy> on_host_;
  JobGraph graph_;  // in which each worker takes a part of those
};

}  // namespace selvage
