// The totals from which a run reports how well it has kept mass, elements and energy.
#pragma once

#include "arches/stage.hpp"

namespace selvage::components::fire {

/// Any task may add to these.
struct Balance {
  static constexpr const char* mass = "mass";
  static constexpr const char* energy = "energy";

  /// For one of those two, or for the label of a mixture fraction.
  Balance(const Stage& stage, const std::string& name)
      : content((stage.is_initial ? "first_" : "total_") + name), moved("." + name + " moved") {}

  /// What the domain holds at the end of `initialize` or of a step.
  Sum<> content;
  /// In this step: what has come in through the sides, what has left, and what sources have added.
  Sum<Vec3> moved;
};

}  // namespace selvage::components::fire
