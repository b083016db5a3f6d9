// What limits the size of a step, and the rule that chooses it.
#pragma once

#include <selvage/tasks.hpp>

#include "arithmetic.hpp"

namespace selvage::components::sedov {

/// The Courant limit, and that of the change in volume.
using Limits = Vec<double, 2>;

inline constexpr double no_limit = 1e20;
/// A cell that has failed gives one of these for its Courant limit, and so wins the minimum.
inline constexpr double inverted_cell = -2;
inline constexpr double runaway_viscosity = -1;

KOKKOS_FORCEINLINE_FUNCTION Limits limits_of(double length, double divergence, double sound_speed) {
  const double squeeze = 16 * length * smaller(divergence, 0);
  const double courant = length / std::sqrt(sound_speed * sound_speed + squeeze * squeeze);
  const double by_volume = 0.1 / (std::abs(divergence) + 1e-20);
  return {divergence == 0 ? no_limit : courant, divergence == 0 ? no_limit : by_volume};
}

/// Passes a limit on, or throws if it stands for a failure.
double checked_limit(double limit);

struct StepRule {
  double first;

  StepProposal operator()(const StepEnd& last, Limits limits) const;
};

}  // namespace selvage::components::sedov
