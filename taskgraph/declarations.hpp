#pragma once

#include <selvage/tasks.hpp>

#include <map>
#include <memory>
#include <variant>

#include "boundary_conditions.hpp"
#include "hierarchy.hpp"

namespace selvage {
/// Listings leave such a variable out.
inline bool is_hidden(std::string_view name) { return name.starts_with('.'); }
}  // namespace selvage

namespace selvage::detail {

/// A loop begins a stage, and so does its end.
struct LoopDeclaration {
  std::string name;
  Ending ending;
  int first_stage;
  int last_stage;

  bool holds(int stage) const { return first_stage <= stage && stage <= last_stage; }
};

/// What a component has declared, as it declared it.
class Declarations {
 public:
  using StepSize = std::variant<std::monostate, double, Variable>;

  /// Calls `initialize` and then `advance`, each with a `Tasks`.
  template <class Initialize, class Advance>
  Declarations(const Level& level, BoundaryConditions& conditions, const Initialize& initialize,
               const Advance& advance)
      : levels_(level), conditions_(&conditions) {
    Tasks tasks(*this);
    initialize(tasks);
    initial_.swap(stepping_);
    initial_loops_.swap(stepping_loops_);
    initial_sources_.swap(stepping_sources_);
    stage_ = 0;
    advance(tasks);
  }

  const Level& level() const { return levels_[0]; }
  Hierarchy& levels() { return levels_; }
  BoundaryConditions& conditions() const { return *conditions_; }
  /// Equal arguments give the same object.
  std::shared_ptr<const Points> points(Centring centring, Int3 extra = {}, int level = 0);

  const std::vector<TaskDeclaration>& initial_tasks() const { return initial_; }
  const std::vector<TaskDeclaration>& stepping_tasks() const { return stepping_; }
  /// Inner loops come before those around them.
  const std::vector<LoopDeclaration>& initial_loops() const { return initial_loops_; }
  const std::vector<LoopDeclaration>& stepping_loops() const { return stepping_loops_; }
  const std::vector<SourceDeclaration>& initial_sources() const { return initial_sources_; }
  const std::vector<SourceDeclaration>& stepping_sources() const { return stepping_sources_; }
  const StepSize& step_size() const { return step_size_; }
  const StepRule& step_rule() const { return step_rule_; }
  double stable_step() const { return stable_step_; }
  const std::optional<Variable>& work_counter() const { return work_counter_; }
  const Weights& weights() const { return weights_; }
  const std::optional<Variable>& mesh() const { return mesh_; }
  const std::string& speed_unit() const { return speed_unit_; }
  /// The reductions, the particle fields, and the fields of level 0 that some task computes, by
  /// name.
  std::map<std::string, Variable> savable() const;

 private:
  friend class selvage::Tasks;

  Hierarchy levels_;
  BoundaryConditions* conditions_;
  std::vector<TaskDeclaration> initial_;
  std::vector<TaskDeclaration> stepping_;
  std::vector<LoopDeclaration> initial_loops_;
  std::vector<LoopDeclaration> stepping_loops_;
  std::vector<SourceDeclaration> initial_sources_;
  std::vector<SourceDeclaration> stepping_sources_;
  int stage_ = 0;
  StepSize step_size_;
  StepRule step_rule_;
  double stable_step_ = std::numeric_limits<double>::infinity();
  std::optional<Variable> work_counter_;
  Weights weights_;
  std::optional<Variable> mesh_;
  std::string speed_unit_ = "cells";
  std::map<std::array<int, 5>, std::shared_ptr<const Points>> points_;
};

}  // namespace selvage::detail
