#include "mpm/energy_balance.hpp"

#include "mpm/contact/contact.hpp"

namespace selvage::components::solids {
namespace {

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

struct AddEnergies {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Energies own, Energies& total) const {
    total = own;
  }
};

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

bool keeps_budget(const Settings& settings) {
  const auto is_conservative = [](const Substance& substance) {
    return substance.is_elastic && !substance.is_rigid && !substance.transmits_force &&
           substance.erosion == Erosion::none;
  };
  const auto only_takes = [](const auto& contact) { return contact->only_dissipates(); };
  return !settings.meets_fluids() && std::ranges::all_of(settings.materials, is_conservative) &&
         std::ranges::all_of(settings.contacts, only_takes) && settings.prescribed.empty() &&
         settings.insertions.empty() && !settings.stabilises_pressure &&
         !settings.projects_gradients && !settings.has_xpic;
}

}  // namespace

void open_budget(Tasks& tasks, const Settings& settings) {
  if (keeps_budget(settings))
    tasks.kernel("open budget", OpenBudget{}, on_first_cell(tasks),
                 computes(Max<Budget>(".budget")));
}

void check_budget(Tasks& tasks, const Settings& settings, const Min<>& step_size) {
  if (!keeps_budget(settings)) return;
  const Sum<> work(".work");
  const Sum<Energies> energies(".energy");
  const Max<Budget> budget(".budget");
  double stiffness = 0;
  for (const Substance& substance : settings.materials) {
    const Variables& own = settings.variables[substance.number];
    stiffness = std::max(stiffness, substance.model->first_stiffness(0));
    tasks.kernel("work", ExternalWork{}, on(region::all()), reads(own.node_mass),
                 reads(own.acceleration), reads(own.force), reads(own.next_velocity),
                 computes(work));
    if (settings.count() == 1) continue;
    tasks.kernel("check energy", AddEnergies{}, on_first_cell(tasks), reads(own.energies),
                 computes(energies));
  }
  const Vec3 size = tasks.grid().upper() - tasks.grid().lower();
  const double depth = settings.is_axisymmetric ? tasks.grid().upper()[0] : size[2];
  const CheckEnergy check{settings.interpolator == Interpolator::linear ? CheckEnergy::wavering
                                                                        : CheckEnergy::fluttering,
                          1e-14 * stiffness * size[0] * size[1] * depth};
  tasks.kernel("check energy", check, on_first_cell(tasks), reads(energies), reads(work),
               reads(old(budget)), computes(budget), computes(step_size));
}

}  // namespace selvage::components::solids
