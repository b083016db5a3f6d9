#pragma once

#include <selvage/tasks.hpp>

#include <map>
#include <memory>
#include <variant>

#include "boundary_conditions.hpp"

namespace selvage::detail {

/// What a component has declared, as it declared it.
class Declarations {
 public:
  using StepSize = std::variant<std::monostate, double, Variable>;

  /// Calls `initialize` and then `advance`, each with a `Tasks`.
  template <class Initialize, class Advance>
  Declarations(const Level& level, BoundaryConditions& conditions, const Initialize& initialize,
               const Advance& advance)
      : level_(&level), conditions_(&conditions) {
    Tasks tasks(*this);
    initialize(tasks);
    initial_.swap(stepping_);
    advance(tasks);
  }

  const Level& level() const { return *level_; }
  BoundaryConditions& conditions() const { return *conditions_; }
  /// Equal arguments give the same object.
  std::shared_ptr<const Points> points(Centring centring, Int3 extra = {});

  const std::vector<TaskDeclaration>& initial_tasks() const { return initial_; }
  const std::vector<TaskDeclaration>& stepping_tasks() const { return stepping_; }
  const StepSize& step_size() const { return step_size_; }
  const StepRule& step_rule() const { return step_rule_; }
  double stable_step() const { return stable_step_; }
  const std::optional<Variable>& work_counter() const { return work_counter_; }
  const Weights& weights() const { return weights_; }
  const std::optional<Variable>& mesh() const { return mesh_; }
  const std::string& speed_unit() const { return speed_unit_; }
  /// The fields and reductions that some task computes.
  std::vector<std::string> savable() const;

 private:
  friend class selvage::Tasks;

  const Level* level_;
  BoundaryConditions* conditions_;
  std::vector<TaskDeclaration> initial_;
  std::vector<TaskDeclaration> stepping_;
  StepSize step_size_;
  StepRule step_rule_;
  double stable_step_ = std::numeric_limits<double>::infinity();
  std::optional<Variable> work_counter_;
  Weights weights_;
  std::optional<Variable> mesh_;
  std::string speed_unit_ = "cells";
  std::map<std::array<int, 4>, std::shared_ptr<const Points>> points_;
};

}  // namespace selvage::detail
