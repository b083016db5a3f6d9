// How much a particle has to do with a node: a product of one factor for each axis.
#pragma once

#include <selvage/particle_views.hpp>

#include <Kokkos_Macros.hpp>

#include <cmath>

namespace selvage::components::solids {

/// A position in cells, rounded as Uintah rounds it. A weight that is barely above zero still adds
/// to the velocity's gradient, since its node is as light. So the last bit matters on a lattice.
KOKKOS_FORCEINLINE_FUNCTION double in_cells(double position, double origin, double spacing) {
  return (position - origin) / spacing;
}

struct Factor {
  double value;
  double slope;  ///< By the particle's position, in cells.
};

/// Of a particle along one axis, in cells.
struct Width {
  double half;
  double inverse;  ///< Of the whole width.
};

KOKKOS_FORCEINLINE_FUNCTION Width width_of(const ParticleIn<Vec3>& resolution, Particle p,
                                           int axis) {
  return {0.5 / resolution.component(p, axis), resolution.component(p, axis)};
}

// In both of these, `offset` leads from the node to the particle, in cells, and `step` from the
// particle's cell to the node.

struct Linear {
  static constexpr int reach = 1;  ///< The halo, both ways.
  static constexpr int nodes = 2;  ///< Of a particle, along each axis.
  static constexpr bool is_alike = true;

  Width widest[3] = {};

  KOKKOS_FORCEINLINE_FUNCTION static int first_step(double /*within_cell*/) { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION static bool may_reach(double /*distance*/, int /*axis*/) {
    return true;
  }
  /// The slope jumps at the node, so the cell decides and not the rounding of the offset.
  KOKKOS_FORCEINLINE_FUNCTION static Factor factor(double offset, int step, Width /*width*/) {
    return step == 0 ? Factor{1 - offset, -1} : Factor{1 + offset, 1};
  }
};

/// The linear weight, averaged over a box around the particle.
struct Gimp {
  static constexpr int reach = 2;
  static constexpr int nodes = 3;

  Width widest[3];  ///< Of any particle.
  Vec3 range;       ///< No particle reaches a node that is further away.
  bool is_alike;    ///< All have that width.

  KOKKOS_FORCEINLINE_FUNCTION static int first_step(double within_cell) {
    return within_cell < 0.5 ? -1 : 0;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool may_reach(double distance, int axis) const {
    return std::abs(distance) < range[axis];
  }
  /// Without branches, which a core would mispredict: the linear weight, less a rounded peak, and
  /// with rounded feet.
  KOKKOS_FORCEINLINE_FUNCTION static Factor factor(double offset, int /*step*/, Width width) {
    const auto positive = [](double x) { return 0.5 * (x + std::abs(x)); };
    const double distance = std::abs(offset);
    const double peak = positive(width.half - distance);
    const double foot = positive(width.half - std::abs(1 - distance));
    const double fall =
        0.5 + std::copysign(0.5 - width.inverse * foot, 1 - distance) - 2 * width.inverse * peak;
    return {positive(1 - distance) + width.inverse * (0.5 * foot * foot - peak * peak),
            std::copysign(fall, -offset)};
  }
};

/// The cells whose particles may reach a node.
template <class Weights>
constexpr Box cells_around(Int3 node) {
  return {node - Int3::filled(Weights::reach), node + Int3::filled(Weights::reach)};
}

}  // namespace selvage::components::solids
