// The explicit material point method, as Uintah has it. docs/physics/mpm.md gives the steps.
#pragma once

#include "mpm/contact/contact.hpp"
#include "mpm/heat.hpp"

namespace selvage::components::solids {

/// The method in phases, between which `mpmice` lets the fluids act.
class MaterialPoints {
 public:
  MaterialPoints(const Input& input, const Models& models, Coupling coupling, ShapeReader& shapes);

  const Settings& settings() const { return settings_; }
  /// Says, before any phase, that a material will lose mass.
  void let_burn(int material) {
    settings_.materials[material].burns = settings_.materials[material].removes_inverted = true;
  }
  /// From `spread` on.
  const NodeWalls& walls(int material) const { return walls_[material]; }

  void initialize(Tasks& tasks);
  /// Gives the nodes their mass, velocity and force, and their temperature before and after.
  void spread(Tasks& tasks);
  /// The first contact, and the nodes' next velocities.
  void step_nodes(Tasks& tasks);
  /// The second contact, the walls, and the particles' new state.
  void move(Tasks& tasks) const;

 private:
  Settings settings_;
  Min<> step_size_;
  bool is_uniformly_warm_ = true;
  std::vector<NodeWalls> walls_;
  std::unique_ptr<Heat> heat_;
  std::unique_ptr<Surfaces> surfaces_;
};

}  // namespace selvage::components::solids
