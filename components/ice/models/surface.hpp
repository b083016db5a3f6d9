// Where a solid has a surface, and whether that is alight.
#pragma once

#include "ice/models/models.hpp"

namespace selvage::components::fluids {

/// What the masses on a cell's nodes say.
struct Surface {
  SELVAGE_FUNCTION Surface(const Point& cell, const In<double>& shares) {
    SELVAGE_UNROLL
    for (int n = 0; n < 8; ++n) {
      const Int3 corner{n / 4, n / 2 % 2, n % 2};
      const double mass = shares[cell + corner];
      least = math::min(least, mass);
      most = math::max(most, mass);
      SELVAGE_UNROLL
      for (int axis = 0; axis < 3; ++axis) halves[corner[axis]][axis] += mass;
    }
  }

  SELVAGE_FUNCTION double evenness() const { return least / most; }
  SELVAGE_FUNCTION Vec3 normal(const Vec3& spacing) const {
    Vec3 slope{};
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      slope[axis] = (halves[0][axis] - halves[1][axis]) / spacing[axis];
    return slope * (1 / (std::sqrt(dot(slope, slope)) + 1e-100));
  }
  /// Per volume of the cell.
  SELVAGE_FUNCTION double area(const Vec3& spacing) const {
    const Vec3 n = normal(spacing);
    const Vec3 size{std::abs(n[0]), std::abs(n[1]), std::abs(n[2])};
    const double largest = math::max(size[0], math::max(size[1], size[2]));
    return largest > 0 ? math::pow(largest, 1.0 / 3) / dot(size, spacing) : 0;
  }

  double least = 1e100;
  double most = 1e-100;
  Vec3 halves[2] = {};
};

/// Calls `visit` with a cell and its 26 neighbours, z fastest: the first of equals counts.
template <class Visit>
SELVAGE_FUNCTION void for_each_around(const Int3& cell, const Visit& visit) {
  for (int n = 0; n < 27; ++n) visit(cell + Int3{n / 9 - 1, n / 3 % 3 - 1, n % 3 - 1});
}

/// The cell, of those, in which a material fills most.
SELVAGE_FUNCTION Int3 fullest_around(const Int3& cell, const In<double>& fraction) {
  Int3 fullest = cell;
  double most = -1;
  for_each_around(cell, [&](const Int3& other) {
    if (fraction[other] <= most) return;
    most = fraction[other];
    fullest = other;
  });
  return fullest;
}

struct Ignition {
  double temperature;
  double most_particles;  ///< Of a cell that hot gas can enter.

  static Ignition read(const Input& block) {
    return {block.get<double>("IgnitionTemp"), block.get<double>("BoundaryParticles")};
  }
  SELVAGE_FUNCTION bool lights(const Int3& cell, const In<double>& particles,
                               const In<double>& hottest) const {
    bool is_alight = false;
    for_each_around(cell, [&](const Int3& other) {
      is_alight = is_alight || (particles[other] <= most_particles && hottest[other] > temperature);
    });
    return is_alight;
  }
};

/// Fails unless `<fromMaterial>` is one.
void require_solid(const Input& block, const Conversion& conversion);
void count_particles(Tasks& tasks, const Material& solid, const CellField<double>& count);
/// The highest temperature of the materials that fill over a share of the cell, or else 0.
CellField<double> find_hottest(Tasks& tasks, const Mixture& mixture, const std::string& name,
                               double share, bool of_last_step);

}  // namespace selvage::components::fluids
