#include "step_size.hpp"

#include <algorithm>
#include <stdexcept>

namespace selvage::components::sedov {
namespace {

/// A step grows by a tenth to a fifth, or not at all.
double step_after(double last, double wanted) {
  const double ratio = wanted / last;
  if (ratio >= 1 && ratio < 1.1) return last;
  return ratio > 1.2 ? 1.2 * last : wanted;
}

/// Lands on the end, and avoids a very short last step.
double step_within(double remaining, double dt) {
  if (dt < remaining && remaining < 4 * dt / 3) return 2 * dt / 3;
  return std::min(dt, remaining);
}

}  // namespace

double checked_limit(double limit) {
  if (!(limit < 0)) return limit;
  throw std::runtime_error(
      limit == runaway_viscosity
          ? "a cell's artificial viscosity is above 1e12. The blast's energy grows with the cube "
            "of "
            "the longest side, so use fewer cells along it."
          : "a cell has turned inside out: its volume or Jacobian is not positive. Lower "
            "<delt_min>, <timestep_multiplier> or <maxTime>.");
}

StepProposal StepRule::operator()(const StepEnd& last, Limits limits) const {
  constexpr double longest = 0.01;
  const auto [courant, by_volume] = limits.values;
  const double multiplier = last.multiplier;  // The rule is for the steps as they will be taken.
  double dt = multiplier * first;
  if (last.step > 0) {
    // This is not the smaller of the two candidates.
    const double wanted = by_volume < courant / 2 ? by_volume * 2 / 3 : courant / 2;
    dt = std::min(step_after(last.dt, multiplier * wanted), longest);
  }
  if (last.max_time > 0) dt = step_within(last.max_time - last.time, dt);
  return {dt / multiplier, courant};
}

}  // namespace selvage::components::sedov
