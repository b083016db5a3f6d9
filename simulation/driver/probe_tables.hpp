#pragma once

#include "core/util/stopwatch.hpp"
#include "scheduler/runtime.hpp"
#include "simulation/setup/problem.hpp"

namespace selvage {

/// Writes the probes' .dat files. Collecting their records makes the ranks wait for each other and
/// ends a group of fused steps, so it takes many steps at once. All ranks make the same calls.
class ProbeTables {
 public:
  ProbeTables(std::filesystem::path folder, const Problem& problem, bool is_root);

  /// Takes note of a step that has been submitted. `is_due` says whether reductions get a line.
  void add(Runtime& runtime, std::int64_t step, double before, double time, bool is_due);
  /// Writes the lines of all those steps.
  void flush();
  /// The files that it has written.
  const std::set<std::filesystem::path>& paths() const { return paths_; }

 private:
  struct NotedStep {
    std::int64_t step;
    double before;
    double time;
    bool is_due;
  };

  bool has_line(const Probe& probe, const NotedStep& noted) const;
  void write_positions(const ProbeRule& rule);
  void write_lines(std::span<const std::int64_t> records);
  void choose_interval(std::int64_t by_wall_time, std::int64_t fused_steps);

  std::filesystem::path folder_;
  const OutputRules& rules_;
  const std::vector<std::unique_ptr<Probe>>& probes_;
  bool is_root_;
  Runtime* runtime_ = nullptr;
  std::vector<NotedStep> noted_;
  std::int64_t interval_ = 1;  // in steps
  Stopwatch since_flush_;
  std::set<std::filesystem::path> paths_;
};

}  // namespace selvage
