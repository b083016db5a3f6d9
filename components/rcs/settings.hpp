// What the input says about a radar problem.
#pragma once

#include "boundary_elements/settings.hpp"
#include "rcs/conductor.hpp"

namespace selvage::components::radar {

/// In degrees: from the z axis, and about it from x towards y.
struct Direction {
  double theta;
  double phi;
};

/// Every theta with every phi.
struct Sweep {
  std::vector<double> thetas;
  std::vector<double> phis;

  int size() const { return static_cast<int>(thetas.size() * phis.size()); }
  Direction operator[](int n) const { return {thetas[n / phis.size()], phis[n % phis.size()]}; }
  std::vector<Direction> directions() const;
};

struct Settings {
  Conductor conductor;  ///< In metres.
  double scale = 1;
  double area = 0;
  double median_height = 0;         ///< Of the elements, each across its longest edge.
  double height = 0;                ///< Their harmonic mean, in which the narrow ones count most.
  std::vector<double> frequencies;  ///< By step.
  Sweep radars;
  Sweep receivers;                  ///< Of the bistatic pattern, if there is one.
  std::vector<Direction> currents;  ///< The radars whose currents are saved.
  bem::SolverSettings solver;

  /// With the tolerance that this frequency needs.
  bem::SolverSettings solver_at(double frequency) const;
};

Settings read_settings(const Input& input);

double wavenumber_of(double frequency);

}  // namespace selvage::components::radar
