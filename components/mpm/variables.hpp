#pragma once

#include <selvage/components/mpm.hpp>

#include "kernels.hpp"

namespace selvage::components::solids {

using detail::mpm::Energies;

/// Keeps a node without particles from dividing by zero.
inline constexpr double least_amount = 1e-200;

/// Those of one material that several of its phases use. As in Uintah, they have its number only if
/// there are several. One that no task needs takes no memory.
class Variables {
 public:
  Variables(std::optional<int> material, int extra_layers, int history_size)
      : material_(material),
        extra_{extra_layers},
        history(particles, ".p.history", std::max(history_size, 1)) {}

  template <class Handle>
  Handle own(const Handle& handle) const {
    return material_ ? of_material(*material_, handle) : handle;
  }
  /// A total over the materials, and this material's part of it if there are others.
  template <class Declare>
  void for_total_and_own(const Declare& declare) const {
    declare([](const auto& handle) { return handle; });
    if (material_) declare([this](const auto& handle) { return this->own(handle); });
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
  ParticleField<Tensor> gradient{particles, "p.velocityGradient"};
  ParticleField<double> viscous_pressure{particles, "p.q"};
  ParticleField<double> colour{particles, "p.color"};
  ParticleField<double> temperature{particles, "p.temperature"};
  ParticleField<Vec3> temperature_gradient{particles, "p.temperatureGradient"};
  ParticleField<std::int32_t> failed{particles, "p.localizedMPM"};
  ParticleField<double[]> history;
  /// The columns of these two are its edges, in cells: at the start, and as CPDI takes them now.
  ParticleField<Tensor> size{particles, "p.size"};
  ParticleField<Tensor> domain{particles, ".p.domain"};
  ParticleField<Vec3> resolution{particles, ".p.resolution"};  ///< One over its widths, for GIMP.
  ParticleField<std::int32_t> is_on_surface{particles, ".p.surface"};
  ParticleField<Int3> load_curves{particles, "p.loadCurveID"};

  NodeField<double> node_mass = on_nodes<double>("g.mass");
  NodeField<double> node_volume = on_nodes<double>("g.volume");
  NodeField<Tensor> node_stress = on_nodes<Tensor>("g.stressFS");
  NodeField<Vec3> node_velocity = on_nodes<Vec3>("g.velocity");
  NodeField<double> unbounded_temperature =
      on_nodes<double>(".g.unbounded temperature");  ///< Before walls.
  NodeField<Vec3> force = on_nodes<Vec3>("g.internalforce");
  NodeField<Vec3> external_force = on_nodes<Vec3>("g.externalforce");
  NodeField<double> external_heat = on_nodes<double>("g.externalheatrate");
  NodeField<Vec3> next_velocity = on_nodes<Vec3>("g.velocity_star");
  NodeField<Vec3> acceleration = on_nodes<Vec3>("g.acceleration");

  Sum<Energies> energies = own(Sum<Energies>(".energy"));
  /// What loads and the materials that it drives exert on it.
  Sum<Vec3> transmitted_force = own(Sum<Vec3>("SumTransmittedForce"));
};

/// Lets particle fields that carry over from step to step start from zero.
template <class... Fields>
void start_from_zero(Tasks& tasks, const Particles& particles, const Fields&... fields) {
  tasks.create(
      "clear", [](const Point& /*cell*/, const auto& /*births*/) {},
      over(particles, on_first_cell(tasks)), fields...);
}

}  // namespace selvage::components::solids
