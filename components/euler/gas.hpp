// The states of an ideal gas.
#pragma once

#include <selvage/math.hpp>

#include <Kokkos_Macros.hpp>

#include <cmath>

#include "settings.hpp"

namespace selvage::components::gas {

/// The density, velocity and pressure.
using Primitive = Vec<double, 5>;

/// These two keep a NaN in `a`.
KOKKOS_FORCEINLINE_FUNCTION double smaller(double a, double b) { return b < a ? b : a; }
KOKKOS_FORCEINLINE_FUNCTION double larger(double a, double b) { return b > a ? b : a; }

/// An index that is known only at run time would take the array out of its registers.
KOKKOS_FORCEINLINE_FUNCTION double pick(int axis, double x, double y, double z) {
  const double across = axis == 1 ? y : z;
  return axis == 0 ? x : across;
}

/// By component, which GCC vectorises.
KOKKOS_FORCEINLINE_FUNCTION Conserved either(bool is_first, const Conserved& first,
                                             const Conserved& second) {
  Conserved chosen{};
  SELVAGE_UNROLL
  for (int n = 0; n < 5; ++n) {
    const double a = first[n];
    const double b = second[n];
    chosen[n] = is_first ? a : b;
  }
  return {chosen[0], chosen[1], chosen[2], chosen[3], chosen[4]};
}

/// Above 0 if the density is, and the internal energy by more than rounding. The states for which
/// that holds form a convex cone: sums and multiples of them are positive too.
KOKKOS_FORCEINLINE_FUNCTION double positivity(const Conserved& u) {
  constexpr double over_half = 0.5 + 1e-13;
  return smaller(u[0] * u[4] - over_half * (u[1] * u[1] + u[2] * u[2] + u[3] * u[3]), u[0]);
}

struct Gas {
  double gamma;
  double energy_per_pressure;  ///< 1 / (gamma - 1)

  KOKKOS_FORCEINLINE_FUNCTION Primitive primitive(const Conserved& u) const {
    const double volume = math::reciprocal(u[0]);
    const double x = u[1] * volume;
    const double y = u[2] * volume;
    const double z = u[3] * volume;
    const double internal = u[4] - 0.5 * (u[1] * x + u[2] * y + u[3] * z);
    return {u[0], x, y, z, (gamma - 1) * internal};
  }

  KOKKOS_FORCEINLINE_FUNCTION Conserved conserved(const Primitive& w) const {
    return {w[0], w[0] * w[1], w[0] * w[2], w[0] * w[3],
            w[4] * energy_per_pressure + 0.5 * w[0] * (w[1] * w[1] + w[2] * w[2] + w[3] * w[3])};
  }

  KOKKOS_FORCEINLINE_FUNCTION double sound(const Primitive& w) const {
    return math::square_root(gamma * w[4] * math::reciprocal(w[0]));
  }
  /// With one root.
  KOKKOS_FORCEINLINE_FUNCTION double greater_sound(const Primitive& a, const Primitive& b) const {
    return math::square_root(gamma * larger(a[4] * b[0], b[4] * a[0]) *
                             math::reciprocal(a[0] * b[0]));
  }
};

/// The Courant number, summed over the axes. `reach` is the step over the spacing.
KOKKOS_FORCEINLINE_FUNCTION double courant(const Primitive& w, double sound, const Vec3& reach) {
  return (std::abs(w[1]) + sound) * reach[0] + (std::abs(w[2]) + sound) * reach[1] +
         (std::abs(w[3]) + sound) * reach[2];
}

}  // namespace selvage::components::gas
