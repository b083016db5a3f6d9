#include "rcs/conductor.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "boundary_elements/mesh_file.hpp"
#include "rcs/ball_tree.hpp"

namespace selvage::components::radar {
namespace {

/// A gap of up to this part of the edges beside it is taken for an exporter's rounding.
constexpr double widest_crack = 0.01;

/// For each vertex on a rim, the shortest edge of its faces.
std::map<int, double> rim_vertices(const IndexedMesh& mesh) {
  std::map<int, double> rim;
  for (const std::vector<HalfEdge>& edge : mesh.edges()) {
    if (edge.size() > 1) continue;
    for (const int vertex : mesh.ends(edge.front()))
      rim[vertex] = std::numeric_limits<double>::infinity();
  }
  for (const Face& face : mesh.faces) {
    for (int n = 0; n < 3; ++n) {
      const double edge = bem::length(mesh.vertices[face[n]] - mesh.vertices[face[(n + 1) % 3]]);
      for (const int vertex : {face[n], face[(n + 1) % 3]}) {
        if (const auto found = rim.find(vertex); found != rim.end())
          found->second = std::min(found->second, edge);
      }
    }
  }
  return rim;
}

/// For each vertex, the one that it becomes. Only rims move, so a thin closed wing stays as it is.
std::vector<int> weld_rims(const IndexedMesh& mesh) {
  std::vector<int> kept(mesh.vertices.size());
  std::iota(kept.begin(), kept.end(), 0);
  const std::map<int, double> rim = rim_vertices(mesh);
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

/// No current would cross there, as if the body had a slit.
void refuse_hanging_vertices(const IndexedMesh& mesh) {
  const std::map<int, double> rim = rim_vertices(mesh);
  if (rim.empty()) return;
  const BallTree tree = BallTree::around(mesh.surface());
  for (const auto& [vertex, edge] : rim) {
    const Ball around{mesh.vertices[vertex], widest_crack * edge};
    for (const int face : tree.meeting(around)) {
      if (std::ranges::count(mesh.faces[face], vertex) > 0) continue;
      if (distance_to(mesh.triangle(face), around.centre) > around.radius) continue;
      throw bem::BadMesh(
          "the vertex at " + place_text(around.centre) +
              " touches a triangle that has no corner there, so no current can cross",
          "Mesh the parts together, so that they share their vertices");
    }
  }
}

}  // namespace

std::string place_text(const Vec3& place) {
  std::ostringstream text;
  text << '(' << place[0] << ", " << place[1] << ", " << place[2] << ')';
  return text.str();
}

bem::Surface IndexedMesh::surface() const {
  bem::Surface all(faces.size());
  for (int face = 0; face < std::ssize(faces); ++face) all[face] = triangle(face);
  return all;
}

std::vector<std::vector<HalfEdge>> IndexedMesh::edges() const {
  using Keyed = std::pair<std::pair<int, int>, HalfEdge>;
  std::vector<Keyed> halves;
  halves.reserve(3 * faces.size());
  for (int face = 0; face < std::ssize(faces); ++face) {
    for (int corner = 0; corner < 3; ++corner) {
      const auto [from, to] = ends({face, corner});
      halves.push_back({{std::min(from, to), std::max(from, to)}, {face, corner}});
    }
  }
  std::ranges::stable_sort(halves, {}, &Keyed::first);
  std::vector<std::vector<HalfEdge>> all;
  for (std::size_t n = 0; n < halves.size(); ++n) {
    if (n == 0 || halves[n].first != halves[n - 1].first) all.emplace_back();
    all.back().push_back(halves[n].second);
  }
  return all;
}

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
  return mesh;
}

Conductor conductor_of(const bem::Surface& surface, bool grades_edges) {
  Conductor conductor;
  conductor.mesh = welded(surface);
  refuse_hanging_vertices(conductor.mesh);
  conductor.is_sealing = orient(conductor.mesh);
  IndexedMesh& mesh = conductor.elements = conductor.mesh;
  conductor.parents.resize(mesh.faces.size());
  std::iota(conductor.parents.begin(), conductor.parents.end(), 0);
  if (grades_edges) grade(mesh, conductor.parents);
  std::vector<bool> is_joined(mesh.faces.size());
  for (const std::vector<HalfEdge>& edge : mesh.edges()) {
    // At a junction, what leaves one face may enter any other.
    for (std::size_t n = 1; n < edge.size(); ++n) {
      conductor.functions.push_back({edge.front(), edge[n]});
      is_joined[edge.front().face] = is_joined[edge[n].face] = true;
    }
  }
  for (int face = 0; face < std::ssize(is_joined); ++face) {
    if (is_joined[face]) continue;
    throw bem::BadMesh("the triangle at " + place_text(mesh.triangle(face).centre()) +
                           " shares no edge with another, so it can carry no current",
                       "Remove it, divide it, or join it to the body");
  }
  return conductor;
}

}  // namespace selvage::components::radar
