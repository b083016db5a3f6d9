// Current passes only through common edges, so other contacts would act as slits.
#include <algorithm>

#include "boundary_elements/mesh_file.hpp"
#include "rcs/ball_tree.hpp"
#include "rcs/conductor.hpp"

namespace selvage::components::radar {
namespace {

constexpr const char* mesh_together = "Mesh the parts together, so that they share their edges";

/// Returns a place where a rim nearly touches another part.
std::optional<Vec3> check_rims(const IndexedMesh& mesh, const BallTree& tree) {
  constexpr double narrow_slot = 0.1;
  std::optional<Vec3> slot;
  for (const auto& [vertex, edge] : mesh.rim_vertices()) {
    const Vec3& place = mesh.vertices[vertex];
    for (const int face : tree.meeting({place, narrow_slot * edge})) {
      if (std::ranges::count(mesh.faces[face], vertex) > 0) continue;
      const double gap = distance_to(mesh.triangle(face), place);
      if (gap <= widest_crack * edge) {
        throw bem::BadMesh(
            "the vertex at " + place_text(place) +
                " touches a triangle that has no corner there, so no current can cross",
            mesh_together);
      }
      if (!slot && gap < narrow_slot * edge) slot = place;
    }
  }
  return slot;
}

std::optional<Vec3> piercing_of(const bem::Triangle& one, const bem::Triangle& other) {
  for (int n = 0; n < 3; ++n) {
    const auto crossing = crossing_of(other, one.corners[n], one.corners[(n + 1) % 3]);
    if (crossing && crossing->margin > -1e-9 && crossing->depth > 1e-4 * one.radius())
      return crossing->place;
  }
  return std::nullopt;
}

/// Returns a place where two closed surfaces cross. They still keep the field out of their union.
std::optional<Vec3> check_crossings(const IndexedMesh& mesh, const std::vector<bool>& is_sealing,
                                    const BallTree& tree) {
  std::optional<Vec3> found;
  for (int face = 0; face < std::ssize(mesh.faces); ++face) {
    const bem::Triangle triangle = mesh.triangle(face);
    const Face& corners = mesh.faces[face];
    for (const int other : tree.meeting({triangle.centre(), triangle.radius()})) {
      if (std::ranges::find_first_of(corners, mesh.faces[other]) != corners.end()) continue;
      const std::optional<Vec3> place = piercing_of(triangle, mesh.triangle(other));
      if (place && !(is_sealing[face] && is_sealing[other])) {
        throw bem::BadMesh("a sheet passes through another surface at " + place_text(*place) +
                               ", where no current can cross",
                           mesh_together);
      }
      if (!found) found = place;
    }
  }
  return found;
}

}  // namespace

std::vector<std::string> check_contacts(const IndexedMesh& mesh,
                                        const std::vector<bool>& is_sealing) {
  const BallTree tree = BallTree::around(mesh.surface());
  std::vector<std::string> doubts;
  if (const auto slot = check_rims(mesh, tree))
    doubts.push_back("a narrow gap at " + place_text(*slot) +
                     " is taken for a slot, which no current crosses");
  if (const auto place = check_crossings(mesh, is_sealing, tree)) {
    doubts.push_back("closed surfaces pass through each other at " + place_text(*place) +
                     ". A mesh of their union is more accurate");
  }
  return doubts;
}

}  // namespace selvage::components::radar
