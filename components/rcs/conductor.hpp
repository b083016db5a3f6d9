// A mesh whose triangles are joined, so that a current can flow between them.
#pragma once

#include <map>
#include <string>

#include "boundary_elements/surface.hpp"

namespace selvage::components::radar {

using Face = std::array<int, 3>;

/// A face at an edge, which lies opposite this corner.
struct HalfEdge {
  int face;
  int corner;
};

/// A function of Rao, Wilton and Glisson: a unit current from the first face into the second.
using Rwg = std::array<HalfEdge, 2>;

struct IndexedMesh {
  std::vector<Vec3> vertices;
  std::vector<Face> faces;

  bem::Triangle triangle(int face) const {
    return {{vertices[faces[face][0]], vertices[faces[face][1]], vertices[faces[face][2]]}};
  }
  bem::Surface surface() const;
  /// The start and the end, as its face goes round.
  std::array<int, 2> ends(const HalfEdge& half) const {
    return {faces[half.face][(half.corner + 1) % 3], faces[half.face][(half.corner + 2) % 3]};
  }
  /// For each edge: one half at a rim, two within a surface, and more at a junction.
  std::vector<std::vector<HalfEdge>> edges() const;
  std::vector<HalfEdge> rims() const;
  /// For each vertex on a rim, the shortest edge that ends there.
  std::map<int, double> rim_vertices() const;
};

struct Conductor {
  IndexedMesh mesh;
  /// By face: whether it parts a sealed volume from the outside, to which its normal then points.
  std::vector<bool> is_sealing;
  IndexedMesh elements;             ///< The faces, or their parts along sharp edges.
  std::vector<int> parents;         ///< By element: its face.
  std::vector<Rwg> functions;       ///< On the elements.
  std::vector<std::string> doubts;  ///< What may be a mistake in the mesh, with its place.
};

/// Throws `bem::BadMesh`, with the place, if the triangles do not fit together.
Conductor conductor_of(const bem::Surface& surface, bool grades_edges);

/// A gap of up to this part of the edges beside it is taken for an exporter's rounding.
inline constexpr double widest_crack = 0.01;

// Its steps.
IndexedMesh welded(const bem::Surface& surface);
/// Turns the faces so that neighbours agree, and returns `is_sealing`.
std::vector<bool> orient(IndexedMesh& mesh);
/// Throws where parts meet without a common edge, and returns the doubts.
std::vector<std::string> check_contacts(const IndexedMesh& mesh,
                                        const std::vector<bool>& is_sealing);
/// Divides the faces along sharp edges, and adds the number of each new part's face to `parents`.
void grade(IndexedMesh& mesh, std::vector<int>& parents);

/// Such as "(1, 0.5, 0)".
std::string place_text(const Vec3& place);

}  // namespace selvage::components::radar
