// One frequency's solve, for all radars in both polarisations.
#pragma once

#include <selvage/flow.hpp>
#include <selvage/matrix_view.hpp>

#include "rcs/settings.hpp"

namespace selvage::components::radar {

/// In dBsm. The first letter is the receiver's polarisation, and the second the transmitter's.
struct CrossSections {
  double vv;
  double hh;
  double vh;
  double hv;
};

/// The mean over each face, in A/m for a wave of 1 V/m.
using SurfaceCurrent = std::vector<std::array<Complex, 3>>;

struct Solution {
  std::vector<CrossSections> monostatic;
  std::vector<CrossSections> bistatic;   ///< For each radar, all receivers.
  std::vector<SurfaceCurrent> currents;  ///< V and then H, for each of `Settings::currents`.
  double residual = 0;
  double factor_bytes = 0;
};

/// What one rank is expected to take, at the most demanding frequency.
struct SolveBytes {
  double mesh;
  double factor;
  double currents;
  double results;
};
SolveBytes bytes_to_solve(const Settings& settings, int rank, int ranks);

/// Every rank gets all of it.
Solution solve(Flow& flow, const Settings& settings, double frequency);

}  // namespace selvage::components::radar
