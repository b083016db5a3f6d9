// Makes one task of the stages of a chain.
#pragma once

#include "taskgraph/model/parameters.hpp"

namespace selvage {

/// Of a chain that the component has declared, and that has not been fused.
inline bool is_stage(const Task& task) {
  return task.chain != nullptr && task.stages == nullptr && !task.chain->one_step.links.empty();
}

class ChainTask {
 public:
  ChainTask(const Program& program, std::span<const Task> stages, const detail::ChainForm& form);

  const std::vector<detail::Link>& links() const { return form_.links; }
  const Task& stage_of(const detail::Link& link) const {
    return stages_[link.stage % stages_.size()];
  }
  const TaskParameter& parameter_of(int link) const {
    return parameters_[link % parameters_.size()];
  }
  /// For a link of one field.
  int variable_of(int link) const { return parameter_of(link).uses.front().variable; }

  /// What keeps the stages from running as one on this grid, if anything does.
  std::optional<std::string> obstacle() const;
  Task task() const;

 private:
  /// The first that stores a result. The chain runs over its points.
  const Task& leader() const;
  const Level& level() const { return leader().points->level(); }
  /// Whether it runs at other points than the chain's.
  bool is_displaced(const detail::Link& link) const;
  std::optional<std::string> obstacle_to_reading(int link) const;
  std::optional<std::string> obstacle_to_recomputing(int link) const;
  void widen(Use& use, const Use& declared, const detail::Link& link) const;
  detail::ChainSides sides() const;
  detail::GhostMap ghost_map(int link, Face face, int layer, int component) const;

  const Program& program_;
  std::span<const Task> stages_;
  const detail::ChainForm& form_;
  std::vector<TaskParameter> parameters_;  // of all stages in turn
  std::vector<Halo> margins_;              // by stage: where it runs, around the chain's point
};

}  // namespace selvage
