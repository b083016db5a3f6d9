// Plain arithmetic, which gives the same bits in a vector loop, in its remainder and on a GPU.
#pragma once

#include <selvage/geometry.hpp>

#include <Kokkos_Macros.hpp>

#include <bit>
#include <cmath>

namespace selvage::components::sedov {

KOKKOS_FORCEINLINE_FUNCTION Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// These two keep a NaN in `a`.
KOKKOS_FORCEINLINE_FUNCTION double smaller(double a, double b) { return b < a ? b : a; }
KOKKOS_FORCEINLINE_FUNCTION double larger(double a, double b) { return b > a ? b : a; }

/// Keeps noise from running ahead of the shock.
KOKKOS_FORCEINLINE_FUNCTION double cut(double value) { return std::abs(value) < 1e-7 ? 0 : value; }

/// For a positive number, to a few units in the last place.
KOKKOS_FORCEINLINE_FUNCTION double inverse_cube_root(double value) {
  // The bits of a double are nearly its logarithm, so minus a third of them is within 4%.
  std::uint64_t third = std::bit_cast<std::uint64_t>(value) >> 2;
  SELVAGE_UNROLL
  for (int n = 0; n < 4; ++n) third += third >> (2 << n);
  auto root = std::bit_cast<double>(0x553ef00000000000 - third);
  SELVAGE_UNROLL
  for (int newton = 0; newton < 4; ++newton)
    root *= 4.0 / 3 - (value * (1.0 / 3) * root) * (root * root);
  return root;
}

}  // namespace selvage::components::sedov
