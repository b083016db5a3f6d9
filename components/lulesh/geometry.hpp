// A cell as a trilinear map. All of LULESH's geometry is a few cross products of that map's
// coefficients, which takes under half the operations of working corner by corner.
#pragma once

#include "arithmetic.hpp"

namespace selvage::components::sedov {

/// From a cell to each of its corners, which are numbered i + 2 j + 4 k.
constexpr Int3 corner_offset(int corner) { return {corner & 1, (corner >> 1) & 1, corner >> 2}; }

/// The other two axes, in cyclic order.
constexpr int second(int axis) { return (axis + 1) % 3; }
constexpr int third(int axis) { return (axis + 2) % 3; }

/// Signed sums of a vector over a cell's corners. With a, b and c at -1 or 1 along the axes, the
/// signs of the slopes are a, b and c, and those of the hourglass modes bc, ca, ab and abc.
struct Modes {
  Vec3 slope[3];
  Vec3 hourglass[4];
};

/// A Walsh-Hadamard transform, without the mean.
template <class Field>
KOKKOS_FORCEINLINE_FUNCTION Modes modes_of(const Field& at_nodes, const Int3& cell) {
  Vec3 sums[8];
  SELVAGE_UNROLL
  for (int corner = 0; corner < 8; ++corner) sums[corner] = at_nodes[cell + corner_offset(corner)];
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    SELVAGE_UNROLL
    for (int low = 0; low < 8; ++low) {
      const int high = low | (1 << axis);
      if (high == low) continue;
      Vec3 difference = sums[high] - sums[low];
      sums[low] += sums[high];
      sums[high] = difference;
    }
  }
  return {{sums[1], sums[2], sums[4]}, {sums[6], sums[5], sums[3], sums[7]}};
}

/// The transpose: stores the signed sum of the modes for each corner, as three of 24 components.
template <class Corners>
KOKKOS_FORCEINLINE_FUNCTION void spread_to_corners(const Modes& modes, Corners&& corners) {
  const auto& [slope, hourglass] = modes;
  Vec3 sums[8] = {{},       slope[0],     slope[1],     hourglass[2],
                  slope[2], hourglass[1], hourglass[0], hourglass[3]};
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    SELVAGE_UNROLL
    for (int low = 0; low < 8; ++low) {
      const int high = low | (1 << axis);
      if (high == low) continue;
      Vec3 sum = sums[low] + sums[high];
      sums[low] -= sums[high];
      sums[high] = sum;
    }
  }
  SELVAGE_UNROLL
  for (int n = 0; n < 24; ++n) corners[n] = sums[n / 3][n % 3];
}

// In the rest, `x` holds the modes of the corners' positions.

/// 16 times the area vector across `axis` at the cell's centre: a cofactor of the Jacobian.
KOKKOS_FORCEINLINE_FUNCTION Vec3 cofactor(const Modes& x, int axis) {
  return cross(x.slope[second(axis)], x.slope[third(axis)]);
}

/// What the mean of the two faces across `axis` has beyond that.
KOKKOS_FORCEINLINE_FUNCTION Vec3 warp(const Modes& x, int axis) {
  return cross(x.hourglass[third(axis)], x.hourglass[second(axis)]);
}

/// What the high face has beyond that mean, and the low face lacks.
KOKKOS_FORCEINLINE_FUNCTION Vec3 taper(const Modes& x, int axis) {
  return cross(x.slope[second(axis)], x.hourglass[second(axis)]) +
         cross(x.hourglass[third(axis)], x.slope[third(axis)]);
}

/// At the cell's centre.
KOKKOS_FORCEINLINE_FUNCTION double jacobian(const Modes& x) {
  return dot(x.slope[0], cofactor(x, 0)) * (1.0 / 64);
}

KOKKOS_FORCEINLINE_FUNCTION double volume_of(const Modes& x) {
  double warped = 0;
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) warped += dot(x.slope[axis], warp(x, axis));
  return jacobian(x) + warped * (1.0 / 192);
}

KOKKOS_FORCEINLINE_FUNCTION double largest_face_area(const Modes& x) {
  double largest = 0;
  SELVAGE_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    Vec3 mean = cofactor(x, axis) + warp(x, axis);
    Vec3 more = taper(x, axis);
    largest = larger(dot(mean, mean) + dot(more, more) + 2 * std::abs(dot(mean, more)), largest);
  }
  return std::sqrt(largest) * (1.0 / 16);
}

}  // namespace selvage::components::sedov
