// The kernels: those that set up the blast, and then the four of a cycle.
#pragma once

#include <selvage/heavy_kernel.hpp>
#include <selvage/views.hpp>

#include "eos.hpp"
#include "forces.hpp"
#include "regions.hpp"
#include "step_size.hpp"

namespace selvage::components::sedov {

struct PlaceNodes {
  int side;  ///< In cells.
  KOKKOS_FUNCTION void operator()(Point p, Out<Vec3> position, Out<Vec3> velocity) const {
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) position[p][axis] = 1.125 * p[axis] / side;
    velocity[p] = Vec3{};
  }
};

struct Ignite {
  double blast;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> energy, Out<double> pressure,
                                  Out<double> viscosity, Out<double> sound_speed,
                                  Out<double> volume, Limits& limits) const {
    energy[p] = p == Int3{} ? blast : 0;
    pressure[p] = viscosity[p] = sound_speed[p] = 0;
    volume[p] = 1;
    limits = {no_limit, no_limit};
  }
};

struct AssignRegions {
  RegionMap map;
  Int3 cells;
  KOKKOS_FUNCTION void operator()(Point p, Out<std::int32_t> region, Out<float> work) const {
    region[p] = map.region_of(p[0] + cells[0] * (p[1] + std::int64_t{cells[1]} * p[2]));
    work[p] = 0;
  }
};

/// Three components for each corner.
using CornerForces = Vec<double, 24>;

struct FindForces {
  static constexpr HeavyKernel on_gpu{
      .registers = 168, .writes_past_cache = true, .planes_ahead = 1};
  double mass;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> position, In<Vec3> velocity,
                                  In<double> pressure, In<double> viscosity, In<double> sound_speed,
                                  In<double> volume, Out<CornerForces> forces) const {
    Modes force = cell_force(modes_of(position, p), modes_of(velocity, p),
                             {pressure[p] + viscosity[p], sound_speed[p], volume[p]}, mass);
    spread_to_corners(force, forces[p]);
  }
};

/// A node gathers from its eight cells in a fixed order. Those beyond the boundary give zero.
struct MoveNodes {
  static constexpr HeavyKernel on_gpu{.registers = 80};
  double inverse_mass;  ///< Of a cell.
  Int3 cells;

  KOKKOS_FUNCTION void operator()(Point p, In<CornerForces> forces, InOut<Vec3> position,
                                  InOut<Vec3> velocity) const {
    Vec3 force{};
    SELVAGE_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      SELVAGE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        force[axis] += forces.component(p - corner_offset(corner), 3 * corner + axis);
      }
    }
    double kick = p.dt() * inverse_mass;  // Each side that a node lies on halves its mass.
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      kick *= (p[axis] == 0 ? 2.0 : 1.0) * (p[axis] == cells[axis] ? 2.0 : 1.0);

    Vec3 x = position[p];
    Vec3 u = velocity[p];
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double along = p[axis] == 0 ? 0 : kick;  // Nodes stay on the symmetry planes.
      u[axis] = cut(u[axis] + along * force[axis]);
    }
    velocity[p] = u;
    position[p] = x + p.dt() * u;
  }
};

struct Deform {
  static constexpr HeavyKernel on_gpu{
      .registers = 128, .writes_past_cache = true, .planes_ahead = 2};
  double inverse_mass;

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> position, In<Vec3> velocity,
                                  Out<double> new_volume, Out<double> length,
                                  Out<double> divergence, Out<Vec3> strain_rate,
                                  Out<Vec3> jump) const {
    Modes x = modes_of(position, p);
    Modes u = modes_of(velocity, p);
    const double volume = volume_of(x);
    const double relative = volume * inverse_mass;
    new_volume[p] = jacobian(x) > 0 ? relative : 0;
    length[p] = volume / largest_face_area(x);
    divergence[p] = divergence_of(x, u, 0.5 * p.dt());
    Strain strain = strain_of(x, u, volume);
    strain_rate[p] = strain.rate;
    jump[p] = strain.jump;
  }
};

/// Beyond a symmetry plane lies the cell's own strain rate, and beyond a free surface none.
KOKKOS_FORCEINLINE_FUNCTION Viscosity viscosity_at(const Point& p, const In<Vec3>& strain_rate,
                                                   const In<Vec3>& jump, double density) {
  Viscosity terms;
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const double rate = strain_rate[p][axis];
    const double below = strain_rate[p - unit(axis)][axis];
    terms.add(jump[p][axis], p[axis] == 0 ? rate : below, rate, strain_rate[p + unit(axis)][axis],
              density);
  }
  return terms;
}

struct UpdateGas {
  static constexpr HeavyKernel on_gpu{.registers = 64};

  KOKKOS_FUNCTION void operator()(Point p, In<double> new_volume, In<double> length,
                                  In<double> divergence, In<Vec3> strain_rate, In<Vec3> jump,
                                  InOut<double> energy, InOut<double> pressure,
                                  InOut<double> viscosity, InOut<double> sound_speed,
                                  InOut<double> volume, Limits& limits, int repeats = 1) const {
    const double target = new_volume[p];
    const double density = 1 / target;
    Viscosity terms = viscosity_at(p, strain_rate, jump, divergence[p] > 0 ? 0 : density);
    State start{energy[p], pressure[p], viscosity[p], 0, volume[p]};
    State end = compressed(start, target, terms);
    // A compiler cannot know that this product is zero, so each repeat needs all of the one before.
    for (int n = 1; n < repeats; ++n) end = compressed(start, target + 0 * end.stress(), terms);

    Limits own = limits_of(length[p], divergence[p], end.sound_speed);
    own[0] = end.viscosity > 1e12 ? runaway_viscosity : own[0];
    limits[0] = target > 0 ? own[0] : inverted_cell;
    limits[1] = own[1];
    energy[p] = end.energy;
    pressure[p] = end.pressure;
    viscosity[p] = end.viscosity;
    sound_speed[p] = end.sound_speed;
    volume[p] = end.volume;
  }
};

struct UpdateGasByRegion {
  static constexpr HeavyKernel on_gpu = UpdateGas::on_gpu;
  RegionCosts costs;

  template <class... Rest>
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> region, Out<float> work,
                                  Rest&&... rest) const {
    const int repeats = costs.repeats(region[p]);
    UpdateGas{}(p, rest..., repeats);
    work[p] = static_cast<float>(repeats);
  }
};

struct FindDensity {
  KOKKOS_FUNCTION void operator()(Point p, In<double> volume, Out<double> density) const {
    density[p] = 1 / volume[p];
  }
};

struct Sample {
  KOKKOS_FUNCTION void operator()(Point p, In<double> field, double& value) const {
    value = field[p];
  }
};

}  // namespace selvage::components::sedov
