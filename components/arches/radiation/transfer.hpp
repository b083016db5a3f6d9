// The kernels of one solve of the radiative transfer equation by discrete ordinates.
#pragma once

#include <numbers>
#include <selvage/sweeps.hpp>

#include "arches/radiation/medium.hpp"
#include "arches/radiation/quadrature.hpp"

namespace selvage::components::fire::optics {

/// The one-way fluxes in a cell, towards higher and then lower indices along each axis.
using Fluxes = PerMaterial<In<double>>;

SELVAGE_FUNCTION double black_intensity(double temperature) {
  const double square = temperature * temperature;
  return stefan_boltzmann_of_arches / std::numbers::pi * square * square;
}

/// The sweep writes each intensity before it reads it.
struct ReserveIntensities {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point /*p*/, InOut<double[]> /*intensities*/) const {}
};

struct ClearIntensities {
  KOKKOS_FUNCTION void operator()(Point p, int direction, Out<double[]> intensities) const {
    intensities(p, direction) = 0;
  }
};

/// For each volume and steradian.
struct Emit {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<double> temperature, In<double> gas,
                                  PerMaterial<In<double>> particles,
                                  PerMaterial<In<double>> temperatures,
                                  Out<double> emission) const {
    double sum = gas[p] * black_intensity(temperature[p]);
    for (int n = 0; n < particles.size(); ++n)
      sum += particles(p, n) * black_intensity(temperatures(p, n));
    emission[p] = sum;
  }
};

/// With the phase function 1 + g cos(angle), what is scattered into the direction s is
/// `evenly` + s . `ahead`. Both follow from the sums of the last solve, so no intensity need be
/// kept.
struct Scatter {
  static constexpr HeavyKernel on_gpu{};
  Vec3 flux_scales;

  KOKKOS_FUNCTION void operator()(Point p, In<double> scattering, Optional<In<double>> asymmetry,
                                  In<double> incident, Fluxes fluxes, Out<double> evenly,
                                  Out<Vec3> ahead) const {
    const double share = scattering[p] / (4 * std::numbers::pi);
    evenly[p] = share * incident[p];
    for (int axis = 0; axis < 3; ++axis) {
      const double net = (fluxes(p, 2 * axis) - fluxes(p, 2 * axis + 1)) / flux_scales[axis];
      ahead[p][axis] = share * asymmetry.value_or(p, 0.0) * net;
    }
  }
};

/// The balance of a cell in each direction of an octant, with upwind values on its faces.
struct CarryIntensities {
  Quadrature set;
  Vec3 inverse_spacing;
  std::int64_t first_step;

  /// `fluxes` is empty unless walls reflect.
  KOKKOS_FUNCTION void operator()(Point p, Octant octant, In<std::int64_t> open, In<double> total,
                                  In<double> temperature, In<double> emission,
                                  Optional<In<double>> evenly, Optional<In<Vec3>> ahead,
                                  Fluxes fluxes, InOut<double[]> intensities) const {
    if (p.step() < first_step) return;
    const Openings around{open[p]};
    const int first = octant.number * set.count;
    if (!around.is_open()) {
      for (int n = 0; n < set.count; ++n)
        intensities(p, first + n) = black_intensity(temperature[p]);
      return;
    }
    bool is_inner[3];
    Vec3 from_wall{};
    Vec3 scattered = ahead.value_or(p, Vec3{});
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int sign = octant.sign(axis);
      scattered[axis] *= sign;
      // Along a flat axis nothing flows, and the ghosts may hold anything.
      is_inner[axis] = inverse_spacing[axis] > 0 && around.is_open(octant.upwind(axis)) &&
                       !around.is_at_side(axis, -sign);
      if (is_inner[axis] || inverse_spacing[axis] == 0) continue;
      const Int3 wall = p + octant.upwind(axis);
      const double arriving = fluxes.size() > 0 ? fluxes(p, 2 * axis + (sign > 0 ? 1 : 0)) : 0;
      from_wall[axis] = total[wall] * black_intensity(temperature[wall]) +
                        (1 - total[wall]) * arriving / std::numbers::pi;
    }
    const double source = emission[p] + evenly.value_or(p, 0.0);
    const double extinction = total[p];
    for (int n = 0; n < set.count; ++n) {
      double gain = source + dot(scattered, set.cosines[n]);
      double loss = extinction;
      SELVAGE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const double rate = set.cosines[n][axis] * inverse_spacing[axis];
        gain += rate * (is_inner[axis] ? intensities(p + octant.upwind(axis), first + n)
                                       : from_wall[axis]);
        loss += rate;
      }
      intensities(p, first + n) = loss > 0 ? gain / loss : 0;
    }
  }
};

struct AddUpDirections {
  static constexpr bool in_lanes = true;
  static constexpr HeavyKernel on_gpu{};
  Quadrature set;
  Vec3 flux_scales;
  std::int64_t first_step;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<double[]> intensities, InOut<double> incident,
                                  PerMaterial<InOut<double>> fluxes) const {
    if (p.step() < first_step) return;
    ValueAt<P> all = 0;
    ValueAt<P> one_way[6] = {0, 0, 0, 0, 0, 0};
    SELVAGE_UNROLL
    for (int number = 0; number < Octant::count; ++number) {
      for (int n = 0; n < set.count; ++n) {
        const ValueAt<P> part = set.weights[n] * intensities(p, number * set.count + n);
        all += part;
        SELVAGE_UNROLL
        for (int axis = 0; axis < 3; ++axis)
          one_way[2 * axis + (Octant{number}.sign(axis) > 0 ? 0 : 1)] +=
              set.cosines[n][axis] * part;
      }
    }
    incident[p] = all;
    SELVAGE_UNROLL
    for (int n = 0; n < 6; ++n) fluxes(p, n) = flux_scales[n / 2] * one_way[n];
  }
};

struct FindHeating {
  static constexpr HeavyKernel on_gpu{};
  std::int64_t first_step;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> open, In<double> total,
                                  Optional<In<double>> scattering, In<double> emission,
                                  In<double> incident, InOut<double> heating) const {
    if (p.step() < first_step || !Openings{open[p]}.is_open()) return;
    heating[p] =
        (total[p] - scattering.value_or(p, 0.0)) * incident[p] - 4 * std::numbers::pi * emission[p];
  }
};

struct KeepIntensity {
  static constexpr HeavyKernel on_gpu{};
  int direction;
  std::int64_t first_step;

  KOKKOS_FUNCTION void operator()(Point p, In<double[]> intensities, InOut<double> kept) const {
    if (p.step() >= first_step) kept[p] = intensities(p, direction);
  }
};

}  // namespace selvage::components::fire::optics
