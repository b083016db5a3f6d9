// How a cell deforms, from the modes of its positions x and of its velocities u.
#pragma once

#include "geometry.hpp"

namespace selvage::components::sedov {

inline constexpr double tiny = 1e-36;

/// The divergence of the velocity, on the mesh as it was `ago`.
KOKKOS_FORCEINLINE_FUNCTION double divergence_of(const Modes& x, const Modes& u, double ago) {
  Modes then{};
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) then.slope[axis] = x.slope[axis] - ago * u.slope[axis];
  double flux = 0;
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) flux += dot(u.slope[axis], cofactor(then, axis));
  return flux * (1 / (64 * jacobian(then)));
}

/// Along each of the cell's own axes.
struct Strain {
  Vec3 rate;
  Vec3 jump;  ///< In velocity across the cell, where that compresses it. Otherwise 0.
};

KOKKOS_FORCEINLINE_FUNCTION Strain strain_of(const Modes& x, const Modes& u, double volume) {
  Strain strain{};
  const double scale = 1 / (64 * volume);
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 normal = cofactor(x, axis);
    const double flux = dot(u.slope[axis], normal);
    strain.rate[axis] = flux * scale;
    strain.jump[axis] = smaller(flux, 0) * (0.25 / std::sqrt(dot(normal, normal) + 256 * tiny));
  }
  return strain;
}

}  // namespace selvage::components::sedov
