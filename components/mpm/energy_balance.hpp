// Elastic bodies hold no more energy than they have been given. If they do, the run has blown up.
#pragma once

#include "to_nodes.hpp"
#include "to_particles.hpp"

namespace selvage::components::solids {

/// The work of all but the stress: gravity, the sides, damping and contact.
struct ExternalWork {
  KOKKOS_FUNCTION void operator()(Point node, In<double> mass, In<Vec3> acceleration,
                                  In<Vec3> force, In<Vec3> velocity, double& work) const {
    // An empty node's tiny share would slow the exact sum down.
    if (mass[node] == least_amount) return;
    work = node.dt() * dot(velocity[node], mass[node] * acceleration[node] - force[node]);
  }
};

/// The energy that the bodies may hold, and the most that this has been. Zeros start it afresh.
using Budget = Vec<double, 2>;

struct OpenBudget {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Budget& budget) const { budget = {}; }
};

/// Contributed to the next step's size, it wins the minimum and ends the run.
inline constexpr double energy_gained = -1;

/// The tolerances are shares of the budget's peak.
struct CheckEnergy {
  /// Velocities lag positions by half a step, so the energy of a sound run wavers.
  static constexpr double wavering = 0.15;
  /// Near gimp's stability limit the stress at a surface flutters, in bursts that die out again and
  /// leave the motion alone. In Uintah's disks2mat4patch.ups they reach 2.2.
  static constexpr double fluttering = 2.5;

  double tolerance;  ///< One of those two, for the whole energy.
  double rounding;   ///< Of the strain energy, whose terms cancel at small strains.

  KOKKOS_FUNCTION void operator()(Point /*cell*/, Energies energies, double work, Budget before,
                                  Budget& after, double& step_size) const {
    const double energy = energies[0] + energies[1];
    const double allowed = before[1] == 0 ? energy : before[0] + work;
    const double peak = std::fmax(before[1], allowed);
    // What has been lost, by damping or with particles that left, cannot come back.
    after = {std::fmin(allowed, energy), peak};
    if (energy > allowed + tolerance * peak + rounding ||
        energies[0] > (1 + wavering) * peak + rounding) {
      step_size = energy_gained;
    }
  }
};

}  // namespace selvage::components::solids
