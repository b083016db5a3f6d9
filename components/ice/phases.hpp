// The parts of a step. docs/physics/ice.md gives their formulas.
#pragma once

#include "ice/sides.hpp"
#include "ice/trouble.hpp"

namespace selvage::components::fluids {

/// The fluids' first state, and the check that all materials fill the cells.
void start_fluids(Tasks& tasks, const Settings& settings, const Sides& sides);

/// Finds each fluid's `start`, and lets all materials share one pressure.
void equilibrate(Tasks& tasks, const Settings& settings, const Sides& sides);
/// Runs the models, and lets their gains change the fractions.
void add_gains(Tasks& tasks, const Settings& settings);
void find_face_velocities(Tasks& tasks, const Settings& settings, const Sides& sides);
/// What a unit of the pressure's gradient takes from those in a unit of time, after the exchange.
std::vector<Faces<>> find_mobilities(Tasks& tasks, const Settings& settings, const Sides& sides);
/// If it is implicit, this corrects the face velocities.
void find_pressure(Tasks& tasks, const Settings& settings, const Sides& sides);

/// Computes each fluid's `lagrangian` and each solid's `impulse`, without gains.
void add_forces(Tasks& tasks, const Settings& settings, const Sides& sides);
/// The parts of that.
void find_viscosity(Tasks& tasks, const Settings& settings, const Material& fluid,
                    const CellField<double>& field);
void add_diffusion(Tasks& tasks, const Settings& settings, const Sides& sides,
                   const Material& fluid);
/// Takes each material's `lagrangian` to its `exchanged`.
void exchange_in_cells(Tasks& tasks, const Settings& settings, const Sides& sides);
void advect(Tasks& tasks, const Settings& settings, const Sides& sides);

/// The scalars' amounts in step 0, and their values at the start of a later one.
void start_scalars(Tasks& tasks, const Settings& settings);
void renew_scalars(Tasks& tasks, const Settings& settings);

inline Min<> stable_step() { return Min<>("stable_flow_step"); }
/// These two are for the end of `initialize` and of `advance`.
void propose_step(Tasks& tasks, const Settings& settings);
void measure(Tasks& tasks, const Settings& settings, bool is_initial);
/// Lets the input save a place of a state, times a factor.
void show(Tasks& tasks, const CellField<State>& state, int place, int power_of_density,
          double factor, const CellField<double>& shown, const Region& cells = {});
void show_vector(Tasks& tasks, const CellField<State>& state, int power_of_density, double factor,
                 const CellField<Vec3>& shown, const Region& cells = {});

/// The flags of the regridder, and what they come from.
void find_flags(Tasks& tasks, const Settings& settings);
void declare_transfers(Refinement& refinement, const Settings& settings);
inline CellField<std::int32_t> covered() { return {".covered", ExtraCells{0}}; }

}  // namespace selvage::components::fluids
