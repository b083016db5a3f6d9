// What the particles' heat gives the nodes.
#pragma once

#include "mpm/projection.hpp"

namespace selvage::components::solids {

struct NodeHeat {
  explicit NodeHeat(const Variables& own)
      : unbounded(own.unbounded_temperature),
        temperature(own.on_nodes<double>("g.temperature")),
        rate(own.on_nodes<double>("g.dTdt")),
        next(own.on_nodes<double>("g.temperatureStar")),
        change(own.on_nodes<double>(".g.warming")) {}

  NodeField<double> unbounded;
  NodeField<double> temperature;
  NodeField<double> rate;
  NodeField<double> next;
  NodeField<double> change;  ///< What the particles take.
};

struct Conduction {
  static constexpr int size = 2;
  double conductivity;
  double inverse_specific_heat;
  bool projects_gradients;

  static Conduction of(const Settings& settings, const Substance& substance) {
    return {settings.conducts_heat ? substance.conductivity : 0,
            substance.specific_heat > 0 ? 1 / substance.specific_heat : 0,
            settings.projects_gradients};
  }

  SELVAGE_FUNCTION void add(Row* sums, const auto& visit, const ParticleIn<double>& mass,
                            const ParticleIn<double>& volume, const ParticleIn<double>& temperature,
                            const Optional<ParticleIn<Vec3>>& gradient) const {
    const Particle p = visit.particle;
    sums[0] += (mass[p] * temperature[p]) * visit.weights.value;
    if (!gradient) return;
    const Vec3 slope = gradient[p];
    if (projects_gradients) sums[0] += visit.towards_nodes(mass[p] * slope);
    sums[1] += visit.weights.along(volume[p] * slope);
  }

  /// A node without mass takes no heat, though the slope of a linear weight may reach it.
  SELVAGE_FUNCTION void finish(const Point& node, const Vec<double, size>& sums, const auto& mass,
                               const Optional<In<double>>& external, const Out<double>& unbounded,
                               const Out<double>& temperature, const Out<double>& rate) const {
    const double inverse = mass[node] > least_amount ? 1 / mass[node] : 0;
    unbounded[node] = temperature[node] = sums[0] * inverse;
    rate[node] =
        (external.value_or(node, 0.0) - conductivity * sums[1]) * inverse * inverse_specific_heat;
  }
};

}  // namespace selvage::components::solids
