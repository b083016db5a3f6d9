/// @file
/// The direction in which an upwind sweep reaches a cell.
#pragma once

#include <selvage/geometry.hpp>

namespace selvage {

/// The directions whose components have the same three signs.
struct Octant {
  static constexpr int count = 8;  ///< The number of octants.

  /// From 0 to 7. Bit `axis` is set if the directions point to lower indices along that axis.
  int number;

  /// The sign of the directions along an axis: 1 or -1.
  constexpr int sign(int axis) const { return 1 - 2 * ((number >> axis) & 1); }
  /// The offset from a cell to its upwind neighbour along an axis.
  constexpr Int3 upwind(int axis) const { return unit(axis) * -sign(axis); }
};

}  // namespace selvage
