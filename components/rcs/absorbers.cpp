#include "rcs/absorbers.hpp"

#include <numbers>

#include "rcs/ball_tree.hpp"

namespace selvage::components::radar {
namespace {

class AbsorberPlacer {
 public:
  AbsorberPlacer(const Conductor& conductor, double wavelength)
      : is_sealing_(&conductor.is_sealing),
        surface_(conductor.mesh.surface()),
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
      if (!is_free(room) || !is_surely_inside(room.centre)) continue;
      add(room.centre, std::min(room.radius, wavelength_ / 8) / 3);
      return;
    }
  }
  const bem::Surface& dipoles() const { return dipoles_; }

 private:
  bool is_free(const Ball& room) const {
    const auto is_crowding = [&](const Vec3& other) {
      return bem::length(other - room.centre) < wavelength_ / 5;
    };
    const auto is_in_the_way = [&](int face) {
      return distance_to(surface_[face], room.centre) < room.radius;
    };
    return std::ranges::none_of(centres_, is_crowding) &&
           std::ranges::none_of(tree_.meeting(room), is_in_the_way);
  }

  /// A ray from inside leaves through more walls than it enters by. Being behind a wall is not
  /// enough, since the two skins of a thin wing may cross.
  bool is_surely_inside(const Vec3& point) const {
    const Vec3 direction{std::cos(1.0), std::sin(1.0) * std::cos(2.0),
                         std::sin(1.0) * std::sin(2.0)};
    int exits = 0;
    for (const int face : tree_.along(point, direction)) {
      const bem::Triangle& wall = surface_[face];
      const double beyond = bem::length(wall.centre() - point) + 2 * wall.radius();
      const auto crossing = crossing_of(wall, point, point + direction * beyond);
      if (!(*is_sealing_)[face] || !crossing) continue;
      if (std::abs(crossing->margin) < 1e-6) return false;
      if (crossing->margin > 0) exits += dot(wall.vector_area(), direction) > 0 ? 1 : -1;
    }
    return exits > 0;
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

  const std::vector<bool>* is_sealing_;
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
