// What the fluids do to the particles: they press on them, and burn them.
#include "mpm/projection.hpp"
#include "mpmice/coupling.hpp"

namespace selvage::components::fluids {
namespace {

using solids::Row;
using solids::Tensor;

struct MeanOnNodes {
  static constexpr HeavyKernel on_gpu{.registers = 32};
  KOKKOS_FUNCTION void operator()(Point node, In<double> pressure, InOut<double> mean) const {
    double total = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 8; ++n) total += pressure[node - corner(n)];
    mean[node] = 0.125 * total;
  }
};

struct SampleNodes {
  static constexpr HeavyKernel on_gpu{};
  solids::Weights weights;
  double reference;

  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<Vec3> position,
                                  Optional<ParticleIn<Vec3>> resolution,
                                  Optional<ParticleIn<Tensor>> domain, In<double> field,
                                  ParticleOut<double> sampled) const {
    sampled[p] = weights.value_of(weights.site_of(cell, p, {position, resolution, domain}), field) -
                 reference;
  }
};

/// The cells push a solid by their pressure's gradient, so its own stress counts only beyond that
/// pressure. Ghost particles hold nothing that is computed within a step, so each visit samples the
/// pressure.
struct PressureForce {
  static constexpr int size = 3;
  using IsFrequent = void;
  solids::Weights weights;
  double reference;

  SELVAGE_FUNCTION void add(Row* sums, const auto& visit, const ParticleIn<double>& volume,
                            const In<double>& pressure) const {
    const double push =
        volume[visit.particle] * (weights.value_of(visit.site, pressure) - reference);
    sums[0] += visit.weights.along({push, 0, 0});
    sums[1] += visit.weights.along({0, push, 0});
    sums[2] += visit.weights.along({0, 0, push});
  }
  SELVAGE_FUNCTION static void finish(const Point& node, const Vec3& sums,
                                      const InOut<Vec3>& force) {
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) force[node][axis] -= sums[axis];
  }
};

struct CopyHistory {
  int index;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<double[]> history,
                                  ParticleOut<double> copy) const {
    copy[p] = history(p, index);
  }
};

/// As in Uintah, each edge shrinks as much as the mass.
struct Shrink {
  /// In cells. Narrower domains act as linear weights, which are unstable among the slivers that
  /// burning leaves.
  static constexpr double narrowest = 0.25;
  double least_mass;

  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<double> burnt,
                                  ParticleInOut<double> mass, ParticleInOut<double> volume,
                                  ParticleInOut<Tensor> size,
                                  Optional<ParticleInOut<Tensor>> domain,
                                  Optional<ParticleInOut<Vec3>> resolution, Fates fates) const {
    if (burnt[p] == 0) return;
    const double left = 1 - burnt[p];
    if (mass[p] * left <= least_mass) {
      fates.remove(p);
      return;
    }
    mass[p] *= left;
    volume[p] *= left;
    const Tensor edges = size[p];
    const Tensor squares = solids::product(solids::transposed(edges), edges);
    const double scale =
        math::min(squares[0], math::min(squares[4], squares[8])) > narrowest * narrowest ? left : 1;
    size[p] = scale * edges;
    if (domain) (*domain)[p] = scale * Tensor((*domain)[p]);
    if (resolution) (*resolution)[p] = (1 / scale) * Vec3((*resolution)[p]);
  }
};

void sample(Tasks& tasks, const char* name, const solids::Settings& method, int material,
            const NodeField<double>& field, double reference,
            const ParticleField<double>& sampled) {
  const solids::Variables& own = method.variables[material];
  const solids::Weights weights(method, method.materials[material], tasks.grid());
  tasks.kernel(name, SampleNodes{weights, reference}, over(own.particles), reads(own.position),
               weights.resolution_of(own), weights.domain_of(own), reads(field, weights.halo()),
               computes(sampled));
}

ParticleField<double> burnt_of(const SharedSolid& solid) {
  return {solid.own().particles, ".p.burnt"};
}

}  // namespace

void load_with_pressure(Tasks& tasks, const solids::MaterialPoints& points, double reference) {
  const solids::Settings& method = points.settings();
  const NodeField<double> on_nodes("pressureNC", ExtraCells{2 * method.reach() + 1});
  tasks.kernel("pressure on nodes", Fill<double>{reference}, on(region::all()), computes(on_nodes));
  tasks.kernel("pressure on nodes", MeanOnNodes{}, on(region::domain()),
               reads(pressure(), halo::all(1)), modifies(on_nodes));
  points.walls(0).set_pressure(tasks, on_nodes);
  solids::Projection projection(tasks, method, "press");
  for (const solids::Substance& substance : method.materials) {
    const solids::Variables& own = method.variables[substance.number];
    const ParticleField<double> sampled(own.particles, "p.pressure");
    sample(tasks, "sample pressure", method, substance.number, on_nodes, reference, sampled);
    if (substance.is_rigid || method.coupling == solids::Coupling::rigid) continue;
    const int reach = method.reach();
    projection.declare(substance.number,
                       PressureForce{{method, substance, tasks.grid()}, reference},
                       std::tuple(reads(own.volume),
                                  reads(on_nodes, halo::all(Int3{reach, 2 * reach, 2 * reach}))),
                       std::tuple(modifies(own.force)));
  }
}

void show_histories(Tasks& tasks, const SharedSolid& solid) {
  const std::vector<std::string>& names = solid.material.histories;
  for (int index = 0; index < std::ssize(names); ++index) {
    if (names[index].empty()) continue;
    tasks.kernel("show history", CopyHistory{index}, over(solid.own().particles),
                 reads(solid.own().history), computes(solid.material.history(names[index])));
  }
}

void sample_burning(Tasks& tasks, const SharedSolid& solid) {
  if (solid.material.loses_mass)
    sample(tasks, "sample burning", solid.method(), solid.material.number, burnt_share(solid), 0,
           burnt_of(solid));
}

void shrink_particles(Tasks& tasks, const SharedSolid& solid) {
  if (!solid.material.loses_mass) return;
  const solids::Variables& own = solid.own();
  const solids::Settings& method = solid.method();
  // Uintah's default, unless that is more than a negligible part of a cell.
  const double negligible =
      std::min(3e-15, 1e-6 * solid.material.first_density * cell_volume(tasks.grid()));
  tasks.kernel(
      "shrink", Shrink{method.least_particle_mass > 0 ? method.least_particle_mass : negligible},
      over(own.particles), reads(burnt_of(solid)), modifies(own.mass), modifies(own.volume),
      modifies(own.size), only_if(method.has_domains(), modifies(own.domain)),
      only_if(method.interpolator == solids::Interpolator::gimp, modifies(own.resolution)),
      modifies(own.particles));
}

}  // namespace selvage::components::fluids
