// What passes between the particles and nodes of a solid, and the cells that it shares with fluids.
#pragma once

#include "ice/flow.hpp"
#include "mpm/material_points.hpp"

namespace selvage::components::fluids {

/// One solid, as both methods know it.
struct SharedSolid {
  const solids::MaterialPoints& points;
  const Material& material;

  const solids::Settings& method() const { return points.settings(); }
  const solids::Substance& substance() const { return method().materials[material.number]; }
  const solids::Variables& own() const { return method().variables[material.number]; }
  const solids::NodeWalls& walls() const { return points.walls(material.number); }
  bool is_rigid() const { return method().coupling == solids::Coupling::rigid; }
};

/// Its state of step 0.
void start_cells(Tasks& tasks, const SharedSolid& solid);
/// Its `start`, from the nodes.
void gather_start(Tasks& tasks, const SharedSolid& solid, const Sides& sides);
/// Its `lagrangian`, from the nodes' next state.
void gather_lagrangian(Tasks& tasks, const SharedSolid& solid);
/// Gives the nodes what the pressure and the exchange have changed in the cells.
void return_changes(Tasks& tasks, const SharedSolid& solid, const Sides& sides);

/// Adds the fluids' pressure to the stress of all solids.
void load_with_pressure(Tasks& tasks, const solids::MaterialPoints& points, double reference);
/// Lets the models read its particles' history.
void show_histories(Tasks& tasks, const SharedSolid& solid);
/// These two go before and after the particles move.
void sample_burning(Tasks& tasks, const SharedSolid& solid);
void shrink_particles(Tasks& tasks, const SharedSolid& solid);

inline NodeField<double> burnt_share(const SharedSolid& solid) {
  return solid.own().on_nodes<double>("massBurnFraction");
}

/// A node's cells, and a cell's nodes.
constexpr Int3 corner(int n) { return {n % 2, n / 2 % 2, n / 4}; }

}  // namespace selvage::components::fluids
