// The directions of discrete ordinates.
#pragma once

#include <selvage/geometry.hpp>
#include <selvage/input.hpp>

namespace selvage::components::fire::optics {

/// Those of the first octant, whose weights add up to pi / 2. The others are its mirror images.
struct Quadrature {
  static constexpr int highest_order = 20;
  static constexpr int most = highest_order * (highest_order + 2) / 8;

  int count = 0;
  Vec3 cosines[most] = {};
  double weights[most] = {};

  /// Along each axis, what a uniform intensity of 1 carries one way. The exact value is pi.
  Vec3 half_moments() const;
};

/// From the <ordinates> and the <QuadratureSet> of a <DORadiationModel>.
Quadrature read_quadrature(const Input& block);

}  // namespace selvage::components::fire::optics
