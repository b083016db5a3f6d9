// From the nodes to the particles, and what the particles then do on their own.
#pragma once

#include <selvage/heavy_kernel.hpp>

#include "tensor.hpp"
#include "weights.hpp"

namespace selvage::components::solids {

struct Strain {
  Tensor b;  ///< F F^T, of the deformation gradient F.
  double j;  ///< det F, which is positive.
};

struct Response {
  Tensor stress;
  double stiffness;  ///< The present density times the square of the fastest wave's speed.
};

KOKKOS_FORCEINLINE_FUNCTION Strain strain_of(const Tensor& deformation) {
  return {product(deformation, transposed(deformation)), determinant(deformation)};
}

/// The time in which a wave that rides on the particle crosses a cell.
KOKKOS_FORCEINLINE_FUNCTION double crossing_time(Vec3 spacing, Vec3 velocity, double wave_speed) {
  double least = INFINITY;
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const double time = spacing[axis] / (wave_speed + std::abs(velocity[axis]));
    least = time < least ? time : least;
  }
  return least;
}

/// Kinetic, and of the strain.
using Energies = Vec<double, 2>;

struct Flow {
  Vec3 velocity;
  Vec3 acceleration;
  Tensor gradient;  ///< Of the velocity.
};

template <class Weights>
struct Sampling {
  Weights weights;
  Vec3 origin;
  Vec3 inverse_spacing;

  KOKKOS_FORCEINLINE_FUNCTION Flow at(const Point& cell, Particle p, Vec3 position,
                                      const ParticleIn<Vec3>& resolution, const In<Vec3>& velocity,
                                      const In<Vec3>& acceleration) const {
    Int3 first{};
    Factor factors[3][Weights::nodes] = {};
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double place = in_cells(position[axis], origin[axis], cell.spacing()[axis]);
      const Width width = weights.is_alike ? weights.widest[axis] : width_of(resolution, p, axis);
      const int step = Weights::first_step(place - cell[axis]);
      first[axis] = cell[axis] + step;
      SELVAGE_UNROLL
      for (int n = 0; n < Weights::nodes; ++n) {
        factors[axis][n] = Weights::factor(place - (first[axis] + n), step + n, width);
        factors[axis][n].slope *= inverse_spacing[axis];
      }
    }
    Flow flow{};
    SELVAGE_UNROLL
    for (int row = 0; row < Weights::nodes * Weights::nodes; ++row) {
      const int j = row % Weights::nodes;
      const int k = row / Weights::nodes;
      if (factors[1][j].slope == 0 && factors[1][j].value == 0) continue;
      if (factors[2][k].slope == 0 && factors[2][k].value == 0) continue;
      add_row(first + Int3{0, j, k}, factors[0], factors[1][j], factors[2][k], velocity,
              acceleration, flow);
    }
    return flow;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void add_row(Int3 first, const Factor (&x)[Weights::nodes],
                                                  Factor y, Factor z, const In<Vec3>& velocity,
                                                  const In<Vec3>& acceleration, Flow& flow) {
    Vec3 mean{};
    Vec3 slope{};
    Vec3 push{};
    SELVAGE_UNROLL
    for (int i = 0; i < Weights::nodes; ++i) {
      const Vec3 u = velocity[first + unit(0) * i];
      mean += x[i].value * u;
      slope += x[i].slope * u;
      push += x[i].value * acceleration[first + unit(0) * i];
    }
    const double across = y.value * z.value;
    flow.velocity += across * mean;
    flow.acceleration += across * push;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      flow.gradient[3 * axis] += across * slope[axis];
      flow.gradient[3 * axis + 1] += y.slope * z.value * mean[axis];
      flow.gradient[3 * axis + 2] += y.value * z.slope * mean[axis];
    }
  }
};

template <class Weights, class Law>
struct Advance {
  static constexpr HeavyKernel on_gpu{.registers = 168};
  Sampling<Weights> sampling;
  Law law;
  int least_subcycles;

  KOKKOS_FUNCTION void operator()(Point cell, Particle p, In<Vec3> node_velocity,
                                  In<Vec3> node_acceleration, ParticleIn<Vec3> resolution,
                                  ParticleIn<double> mass, ParticleInOut<Vec3> position,
                                  ParticleInOut<Vec3> velocity, ParticleInOut<Tensor> deformation,
                                  ParticleInOut<double> volume, ParticleInOut<Tensor> stress,
                                  Fates fates, double& step_size, Energies& energies) const {
    const Vec3 x = position[p];
    const Flow flow = sampling.at(cell, p, x, resolution, node_velocity, node_acceleration);
    const Vec3 old_velocity = velocity[p];
    position[p] = x + cell.dt() * flow.velocity;
    const Vec3 new_velocity = old_velocity + cell.dt() * flow.acceleration;
    velocity[p] = new_velocity;

    const Tensor before = deformation[p];
    const Tensor after = deformed(before, flow.gradient, cell.dt());
    const Strain strain = strain_of(after);
    if (!(strain.j > 0)) {
      fates.fail(p);
      return;
    }
    const double new_volume = volume[p] * (strain.j / determinant(before));
    energies = {0.5 * mass[p] * dot(new_velocity, new_velocity),
                law.energy(strain) * (new_volume / strain.j)};
    const Response response = law.respond(strain);
    deformation[p] = after;
    volume[p] = new_volume;
    stress[p] = response.stress;
    step_size = crossing_time(cell.spacing(), old_velocity,
                              std::sqrt(response.stiffness * new_volume / mass[p]));
  }

  KOKKOS_FORCEINLINE_FUNCTION Tensor deformed(Tensor deformation, const Tensor& gradient,
                                              double dt) const {
    constexpr double most_subcycles = 10'000;
    double subcycles = 2 * std::floor(std::sqrt(dot(gradient, gradient)) * dt);
    subcycles = subcycles > least_subcycles ? subcycles : least_subcycles;
    subcycles = subcycles < most_subcycles ? subcycles : most_subcycles;
    const Tensor increment = diagonal(1) + (dt / subcycles) * gradient;
    for (int n = 0; n < static_cast<int>(subcycles); ++n)
      deformation = product(increment, deformation);
    return deformation;
  }
};

struct FirstStep {
  double wave_speed;
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<Vec3> velocity,
                                  double& step_size) const {
    step_size = crossing_time(cell.spacing(), velocity[p], wave_speed);
  }
};

template <class Law>
struct StrainEnergy {
  Law law;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<Tensor> deformation,
                                  ParticleIn<double> volume, double& energy) const {
    const Strain strain = strain_of(deformation[p]);
    energy = law.energy(strain) * volume[p] / strain.j;
  }
};

struct KineticEnergy {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<double> mass,
                                  ParticleIn<Vec3> velocity, double& energy) const {
    energy = 0.5 * mass[p] * dot(velocity[p], velocity[p]);
  }
};

struct Moment {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<double> mass,
                                  ParticleIn<Vec3> vector, Vec3& moment) const {
    moment = mass[p] * vector[p];
  }
};

}  // namespace selvage::components::solids
