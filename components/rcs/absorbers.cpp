#include "rcs/absorbers.hpp"

#include <numbers>

#include "rcs/ball_tree.hpp"

namespace selvage::components::radar {
namespace {

/// Touching counts, so that a line cannot slip between two triangles.
bool is_crossed(const bem::Triangle& triangle, const Vec3& from, const Vec3& to) {
  const double before = dot(triangle.vector_area(), from - triangle.corners[0]);
  const double after = dot(triangle.vector_area(), to - triangle.corners[0]);
  if ((before > 0) == (after > 0)) return false;
  const Vec3 hit = from + (to - from) * (before / (before - after));
  return distance_to(triangle, hit) <= 1e-6 * triangle.radius();
}

class AbsorberPlacer {
 public:
  AbsorberPlacer(const Conductor& conductor, double wavelength)
      : surface_(conductor.mesh.surface()),
        tree_(BallTree::around(surface_)),
        wavelength_(wavelength) {}

  /// A standing wave is strongest a quarter of a wavelength behind a wall.
  void try_behind(int face) {
    const bem::Triangle& wall = surface_[face];
    const double edge = wall.longest_edge();
    for (const double depth : {std::max(wavelength_ / 4, 1.5 * edge), wavelength_ / 8}) {
      // Nearer than an edge, it would feel the field that leaks between the basis functions.
      const Ball room{wall.centre() - wall.vector_area() * (depth / wall.area()),
                      std::max(depth / 2, edge)};
      if (!is_free(room, face)) continue;
      add(room.centre, std::min(room.radius, wavelength_ / 8) / 3);
      return;
    }
  }
  const bem::Surface& dipoles() const { return dipoles_; }

 private:
  bool is_free(const Ball& room, int behind) const {
    const Vec3 start = surface_[behind].centre();
    const auto is_crowding = [&](const Vec3& other) {
      return bem::length(other - room.centre) < wavelength_ / 5;
    };
    const auto is_in_the_way = [&](int face) {
      return distance_to(surface_[face], room.centre) < room.radius ||
             (face != behind && is_crossed(surface_[face], start, room.centre));
    };
    const Ball reached{room.centre, std::max(room.radius, bem::length(start - room.centre))};
    return std::ranges::none_of(centres_, is_crowding) &&
           std::ranges::none_of(tree_.meeting(reached), is_in_the_way);
  }

  /// The directions are spread evenly, so that no mode escapes by its symmetry.
  void add(const Vec3& centre, double size) {
    const auto count = static_cast<double>(centres_.size() + 1);
    const double z = 2 * std::fmod(count * std::numbers::sqrt2, 1) - 1;
    const double angle = 2 * std::numbers::pi * std::numbers::phi * count;
    const Vec3 across{-std::sin(angle), std::cos(angle), 0};
    const Vec3 along = cross(across, Vec3{0, 0, 1}) * std::sqrt(1 - z * z) + Vec3{0, 0, z};
    for (const double way : {-size, size})
      dipoles_.push_back(
          {{centre + along * way, centre - across * (size / 2), centre + across * (size / 2)}});
    centres_.push_back(centre);
  }

  bem::Surface surface_;
  BallTree tree_;
  double wavelength_;
  std::vector<Vec3> centres_;
  bem::Surface dipoles_;
};

}  // namespace

bem::Surface absorbers_in(const Conductor& conductor, double wavelength) {
  std::vector<int> walls;
  for (int face = 0; face < std::ssize(conductor.is_sealing); ++face) {
    if (conductor.is_sealing[face]) walls.push_back(face);
  }
  if (walls.empty()) return {};
  AbsorberPlacer placer(conductor, wavelength);
  const auto count = static_cast<double>(walls.size());
  const int tries = static_cast<int>(4 * std::sqrt(count));
  for (int n = 0; n < tries; ++n)
    placer.try_behind(walls[static_cast<std::size_t>(std::fmod(n * std::numbers::phi, 1) * count)]);
  return placer.dipoles();
}

}  // namespace selvage::components::radar
