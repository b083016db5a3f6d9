// One wavenumber's solve, for all angles of incidence.
#pragma once

#include <selvage/compression.hpp>

#include "settings.hpp"

namespace selvage::components::bem {

/// An amplitude is f of the scattered wave f exp(ikr) / r. All lists are by incidence.
struct Solution {
  std::vector<Complex> backward;  ///< Towards where the wave came from.
  std::vector<Complex> forward;
  std::vector<Complex> observed;  ///< For each incidence, all observations.
  double residual = 0;            ///< The largest of any incidence.
  double factor_bytes = 0;
};

/// What one rank takes. The factor is freed before the far field is made.
struct SolveBytes {
  double surface;
  double factor;
  double sources;
  double far_field;
};
SolveBytes bytes_to_solve(const Settings& settings, int rank, int ranks);

/// Every rank gets all of it.
Solution solve(Flow& flow, const Settings& settings, double wavenumber);

}  // namespace selvage::components::bem
