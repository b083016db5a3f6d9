// Current and charge are singular along a sharp edge, and that causes most of the error on a
// uniform mesh. A narrow strip of triangles along the edge takes much of it away.
#include <algorithm>
#include <map>

#include "rcs/conductor.hpp"

namespace selvage::components::radar {
namespace {

/// The ratio that suits any power law best (Gui and Babuska, Numer. Math. 49, 1986).
constexpr double strip_share = 0.17;
/// Of the angle between two normals. The edges of a box are sharp.
constexpr double sharp_cosine = 0.17;

std::vector<bool> sharp_vertices(const IndexedMesh& mesh) {
  std::vector<bool> is_sharp(mesh.vertices.size());
  for (const std::vector<HalfEdge>& edge : mesh.edges()) {
    const Vec3 one = mesh.triangle(edge.front().face).vector_area();
    const Vec3 other = mesh.triangle(edge.back().face).vector_area();
    const double sign = mesh.ends(edge.front()) == mesh.ends(edge.back()) ? -1 : 1;
    const bool is_bent =
        sign * dot(one, other) < sharp_cosine * bem::length(one) * bem::length(other);
    if (edge.size() > 2 || !is_bent) continue;  // A rim folds back on itself.
    for (const int vertex : mesh.ends(edge.front())) is_sharp[vertex] = true;
  }
  return is_sharp;
}

}  // namespace

/// Each edge with one sharp end is cut near that end.
void grade(IndexedMesh& mesh, std::vector<int>& parents) {
  const std::vector<bool> is_sharp = sharp_vertices(mesh);
  std::map<std::pair<int, int>, int> cuts;
  const auto cut = [&](int near, int far) {
    if (is_sharp[far]) std::swap(near, far);
    const auto [entry, is_new] =
        cuts.try_emplace({near, far}, static_cast<int>(mesh.vertices.size()));
    if (is_new)
      mesh.vertices.push_back(mesh.vertices[near] * (1 - strip_share) +
                              mesh.vertices[far] * strip_share);
    return entry->second;
  };
  const auto apart = [&](int a, int b) { return bem::length(mesh.vertices[a] - mesh.vertices[b]); };
  const int faces = static_cast<int>(mesh.faces.size());
  for (int number = 0; number < faces; ++number) {
    Face face = mesh.faces[number];
    const auto sharp = std::ranges::count_if(face, [&](int vertex) { return is_sharp[vertex]; });
    if (sharp == 0 || sharp == 3) continue;
    while (is_sharp[face[1]] != is_sharp[face[2]]) std::ranges::rotate(face, face.begin() + 1);
    const auto [lone, b, c] = face;
    const int m = cut(lone, b);
    const int n = cut(lone, c);
    mesh.faces[number] = {lone, m, n};
    if (apart(m, c) < apart(n, b)) {
      mesh.faces.insert(mesh.faces.end(), {{m, b, c}, {m, c, n}});
    } else {
      mesh.faces.insert(mesh.faces.end(), {{m, b, n}, {b, c, n}});
    }
    parents.insert(parents.end(), 2, number);
  }
}

}  // namespace selvage::components::radar
