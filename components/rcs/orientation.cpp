// Each face has two sides. Around an edge, each side looks at a side of the next face, and sides
// that are so joined bound the same region of space. This holds at rims and junctions too.
#include <algorithm>
#include <numeric>

#include "rcs/conductor.hpp"

namespace selvage::components::radar {
namespace {

/// Side 2 f of face f is the one that its normal points to, and 2 f + 1 the other.
class SideSets {
 public:
  explicit SideSets(std::size_t faces) : parents_(2 * faces) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }
  /// The least side in its set.
  int find(int side) {
    while (parents_[side] != side) side = parents_[side] = parents_[parents_[side]];
    return side;
  }
  void join(int one, int other) {
    const int first = find(one);
    const int second = find(other);
    parents_[std::max(first, second)] = std::min(first, second);
  }

 private:
  std::vector<int> parents_;
};

/// The faces in their order around the edge, each by its side that looks at the next.
std::vector<int> leading_sides(const IndexedMesh& mesh, const std::vector<HalfEdge>& edge) {
  const auto [start, end] = mesh.ends(edge.front());
  const Vec3 axis = mesh.vertices[end] - mesh.vertices[start];
  const auto normal_of = [&, origin = mesh.vertices[start]](const HalfEdge& half) {
    return cross(axis, mesh.vertices[mesh.faces[half.face][half.corner]] - origin);
  };
  const Vec3 first = normal_of(edge.front());
  std::vector<std::pair<double, int>> by_angle;
  for (const HalfEdge& half : edge) {
    const Vec3 normal = normal_of(half);
    by_angle.emplace_back(
        std::atan2(dot(cross(first, normal), axis) / bem::length(axis), dot(first, normal)),
        2 * half.face + (mesh.ends(half)[0] == start ? 0 : 1));
  }
  std::ranges::sort(by_angle);
  std::vector<int> sides(edge.size());
  std::ranges::transform(by_angle, sides.begin(), &std::pair<double, int>::second);
  return sides;
}

/// By side: whether it looks into a bounded region. The normals of such a region's sides point
/// inwards, so the divergence theorem gives them a negative volume.
std::vector<bool> inner_sides(const IndexedMesh& mesh, SideSets& regions) {
  const int sides = 2 * static_cast<int>(mesh.faces.size());
  std::vector<double> volumes(sides);
  std::vector<double> scales(sides);
  for (int side = 0; side < sides; ++side) {
    const int region = regions.find(side);
    const bem::Triangle triangle = mesh.triangle(side / 2);
    const Vec3 offset = triangle.centre() - mesh.triangle(region / 2).centre();
    volumes[region] += (side % 2 == 0 ? 1 : -1) * dot(offset, triangle.vector_area());
    scales[region] += bem::length(offset) * triangle.area();
  }
  std::vector<bool> is_inner(sides);
  for (int side = 0; side < sides; ++side)
    is_inner[side] = volumes[regions.find(side)] < -1e-9 * scales[regions.find(side)];
  return is_inner;
}

}  // namespace

std::vector<bool> orient(IndexedMesh& mesh) {
  SideSets regions(mesh.faces.size());
  SideSets sheets(mesh.faces.size());  // which end at rims and junctions
  for (const std::vector<HalfEdge>& edge : mesh.edges()) {
    const std::vector<int> sides = leading_sides(mesh, edge);
    for (std::size_t n = 0; n < sides.size(); ++n) {
      const int facing = sides[(n + 1) % sides.size()] ^ 1;
      regions.join(sides[n], facing);
      if (sides.size() == 2) sheets.join(sides[n], facing);
    }
  }
  const std::vector<bool> is_inner = inner_sides(mesh, regions);
  std::vector<bool> is_sealing(mesh.faces.size());
  for (int face = 0; face < std::ssize(mesh.faces); ++face) {
    const auto rank_of = [&](int side) { return std::pair(is_inner[side], sheets.find(side)); };
    const int front = 2 * face;
    if (rank_of(front + 1) < rank_of(front)) std::swap(mesh.faces[face][1], mesh.faces[face][2]);
    is_sealing[face] = is_inner[front] != is_inner[front + 1];
  }
  return is_sealing;
}

}  // namespace selvage::components::radar
