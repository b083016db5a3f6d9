#include "rcs/conductor.hpp"

#include <algorithm>
#include <sstream>

#include "boundary_elements/mesh_file.hpp"

namespace selvage::components::radar {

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

std::vector<HalfEdge> IndexedMesh::rims() const {
  std::vector<HalfEdge> all;
  for (const std::vector<HalfEdge>& edge : edges()) {
    if (edge.size() == 1) all.push_back(edge.front());
  }
  return all;
}

std::map<int, double> IndexedMesh::rim_vertices() const {
  std::map<int, double> rim;
  for (const HalfEdge& half : rims()) {
    for (const int vertex : ends(half)) rim[vertex] = std::numeric_limits<double>::infinity();
  }
  for (const Face& face : faces) {
    for (int n = 0; n < 3; ++n) {
      const double edge = bem::length(vertices[face[n]] - vertices[face[(n + 1) % 3]]);
      for (const int vertex : {face[n], face[(n + 1) % 3]}) {
        if (const auto found = rim.find(vertex); found != rim.end())
          found->second = std::min(found->second, edge);
      }
    }
  }
  return rim;
}

Conductor conductor_of(const bem::Surface& surface, bool grades_edges) {
  Conductor conductor;
  conductor.mesh = welded(surface);
  conductor.is_sealing = orient(conductor.mesh);
  conductor.doubts = check_contacts(conductor.mesh, conductor.is_sealing);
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
