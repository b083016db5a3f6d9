#pragma once

#include <numbers>

#include "tests/components/boundary_elements/meshes.hpp"

namespace selvage::test {

/// A parallelogram, in `across` by `along` cells of two triangles.
inline bem::Surface plate(const Vec3& corner, const Vec3& one, int across, const Vec3& other,
                          int along) {
  const auto at = [&](int i, int j) {
    return corner + one * (1.0 * i / across) + other * (1.0 * j / along);
  };
  bem::Surface surface;
  for (int i = 0; i < across; ++i) {
    for (int j = 0; j < along; ++j) {
      surface.insert(surface.end(), {{{at(i, j), at(i + 1, j), at(i + 1, j + 1)}},
                                     {{at(i, j), at(i + 1, j + 1), at(i, j + 1)}}});
    }
  }
  return surface;
}

inline bem::Surface joined(bem::Surface one, const bem::Surface& other) {
  one.insert(one.end(), other.begin(), other.end());
  return one;
}

/// Of radius 1, in the plane z = 0.
inline bem::Surface disc(int across) {
  bem::Surface surface = plate({-1, -1, 0}, {2, 0, 0}, across, {0, 2, 0}, across);
  for (bem::Triangle& triangle : surface) {
    for (Vec3& at : triangle.corners) {
      const double reach = std::max(std::abs(at[0]), std::abs(at[1]));
      if (reach > 0) at = at * (reach / bem::length(at));
    }
  }
  return surface;
}

}  // namespace selvage::test
