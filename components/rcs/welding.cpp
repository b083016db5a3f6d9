// Joins triangles that belong together, as exporters often leave them apart.
#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "rcs/ball_tree.hpp"
#include "rcs/conductor.hpp"

namespace selvage::components::radar {
namespace {

/// For each vertex, the one that it becomes. Only rims move, so a thin closed wing stays as it is.
std::vector<int> weld_rims(const IndexedMesh& mesh) {
  std::vector<int> kept(mesh.vertices.size());
  std::iota(kept.begin(), kept.end(), 0);
  const std::map<int, double> rim = mesh.rim_vertices();
  if (rim.empty()) return kept;
  std::vector<Ball> points;
  points.reserve(mesh.vertices.size());
  for (const Vec3& vertex : mesh.vertices) points.push_back({vertex});
  const BallTree tree(std::move(points));
  for (const auto& [vertex, edge] : rim) {
    const auto rank_of = [&](int other) { return std::pair(rim.contains(other), other); };
    kept[vertex] = kept[std::ranges::min(tree.meeting({mesh.vertices[vertex], widest_crack * edge}),
                                         {}, rank_of)];
  }
  return kept;
}

/// Cuts faces where a vertex of another rim lies on theirs, each along one edge. Says if it did.
bool close_seams(IndexedMesh& mesh) {
  std::vector<int> vertices;
  std::vector<Ball> balls;
  for (const auto& [vertex, edge] : mesh.rim_vertices()) {
    vertices.push_back(vertex);
    balls.push_back({mesh.vertices[vertex], widest_crack * edge});
  }
  const BallTree tree(balls);
  std::set<int> cut;
  for (const HalfEdge& rim : mesh.rims()) {
    if (cut.contains(rim.face)) continue;
    const auto [start, end] = mesh.ends(rim);
    const int apex = mesh.faces[rim.face][rim.corner];
    const Vec3 edge = mesh.vertices[end] - mesh.vertices[start];
    const double height = 2 * mesh.triangle(rim.face).area() / bem::length(edge);
    std::map<double, int> on_edge;
    for (const int n : tree.meeting({mesh.vertices[start] + edge * 0.5, bem::length(edge) / 2})) {
      const Vec3 offset = balls[n].centre - mesh.vertices[start];
      const double along = dot(offset, edge) / dot(edge, edge);
      const bool is_on =
          bem::length(offset - edge * along) <= std::min(balls[n].radius, height / 4);
      if (is_on && along > 1e-4 && along < 1 - 1e-4) on_edge[along] = vertices[n];
    }
    if (on_edge.empty()) continue;
    cut.insert(rim.face);
    int last = start;
    for (const auto& [along, vertex] : on_edge)
      mesh.faces.push_back({apex, std::exchange(last, vertex), vertex});
    mesh.faces[rim.face] = {apex, last, end};
  }
  return !cut.empty();
}

}  // namespace

IndexedMesh welded(const bem::Surface& surface) {
  IndexedMesh exact;
  std::map<std::array<double, 3>, int> numbers;
  for (const bem::Triangle& triangle : surface) {
    Face& face = exact.faces.emplace_back();
    for (int n = 0; n < 3; ++n) {
      const Vec3& corner = triangle.corners[n];
      const auto [entry, is_new] =
          numbers.try_emplace({corner[0], corner[1], corner[2]}, static_cast<int>(numbers.size()));
      if (is_new) exact.vertices.push_back(corner);
      face[n] = entry->second;
    }
  }
  const std::vector<int> kept = weld_rims(exact);
  IndexedMesh mesh;
  std::vector<int> renumbered(kept.size(), -1);
  std::set<Face> seen;
  for (Face face : exact.faces) {
    for (int& vertex : face) vertex = kept[vertex];
    Face sorted = face;
    std::ranges::sort(sorted);
    if (sorted[0] == sorted[1] || sorted[1] == sorted[2] || !seen.insert(sorted).second) continue;
    for (int& vertex : face) {
      if (renumbered[vertex] < 0) {
        renumbered[vertex] = static_cast<int>(mesh.vertices.size());
        mesh.vertices.push_back(exact.vertices[vertex]);
      }
      vertex = renumbered[vertex];
    }
    mesh.faces.push_back(face);
  }
  for (int side = 0; side < 3; ++side) {
    if (!close_seams(mesh)) break;
  }
  return mesh;
}

}  // namespace selvage::components::radar
