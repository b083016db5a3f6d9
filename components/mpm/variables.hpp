#pragma once

#include <selvage/particles.hpp>

#include "tensor.hpp"

namespace selvage::components::solids {

/// Those of one material. As in Uintah, they have its number only if there are several.
class Variables {
 public:
  Variables(std::optional<int> material, ExtraCells extra) : material_(material), extra_(extra) {}

  template <class Handle>
  Handle own(const Handle& handle) const {
    return material_ ? of_material(*material_, handle) : handle;
  }
  template <class T>
  NodeField<T> on_nodes(const std::string& name) const {
    return own(NodeField<T>(name, extra_));
  }

 private:
  std::optional<int> material_;
  ExtraCells extra_;

 public:
  Particles particles{"p", material_};
  ParticleField<Vec3> position = particles.position();
  ParticleField<Vec3> velocity{particles, "p.velocity"};
  ParticleField<double> mass{particles, "p.mass"};
  ParticleField<double> volume{particles, "p.volume"};
  ParticleField<Tensor> deformation{particles, "p.deformationMeasure"};
  ParticleField<Tensor> stress{particles, "p.stress"};
  ParticleField<Vec3> resolution{particles, ".p.resolution"};  ///< Its body's <res>.
  ParticleField<double> colour{particles, "p.color"};
  ParticleField<double> temperature{particles, "p.temperature"};

  NodeField<double> node_mass = on_nodes<double>("g.mass");
  NodeField<Vec3> node_velocity = on_nodes<Vec3>("g.velocity");
  NodeField<Vec3> force = on_nodes<Vec3>(".g.force");
  NodeField<Vec3> next_velocity = on_nodes<Vec3>("g.velocity_star");
  NodeField<Vec3> acceleration = on_nodes<Vec3>("g.acceleration");
};

}  // namespace selvage::components::solids
