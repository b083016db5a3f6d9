// Surfaces, and the files that hold them.
#pragma once

#include <bit>
#include <sstream>

#include "components/boundary_elements/mesh_file.hpp"

namespace selvage::test {

namespace bem = components::bem;

inline std::string ascii_stl(const bem::Surface& surface) {
  std::ostringstream text;
  text.precision(17);
  text << "solid a name\n";
  for (const bem::Triangle& triangle : surface) {
    text << "facet normal 0 0 0\n outer loop\n";
    for (const Vec3& at : triangle.corners)
      text << "  vertex " << at[0] << ' ' << at[1] << ' ' << at[2] << '\n';
    text << " endloop\nendfacet\n";
  }
  return text.str() + "endsolid a name\n";
}

inline std::string binary_stl(const bem::Surface& surface) {
  std::string bytes = "solid, as some programs begin a binary file";
  bytes.resize(80, ' ');
  const auto put = [&](std::uint32_t word) {
    for (int n = 0; n < 4; ++n) bytes += static_cast<char>(word >> 8 * n & 255);
  };
  put(surface.size());
  for (const bem::Triangle& triangle : surface) {
    bytes.append(12, '\0');
    for (const Vec3& at : triangle.corners) {
      for (const double value : at.values)
        put(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    }
    bytes.append(2, '\0');
  }
  return bytes;
}

/// Each triangle becomes four.
inline bem::Surface quartered(const bem::Surface& surface) {
  bem::Surface finer;
  for (const auto& [corners] : surface) {
    const auto middle = [&c = corners](int n) { return (c[n % 3] + c[(n + 1) % 3]) * 0.5; };
    for (int n = 0; n < 3; ++n) finer.push_back({{corners[n], middle(n), middle(n + 2)}});
    finer.push_back({{middle(0), middle(1), middle(2)}});
  }
  return finer;
}

/// The first `count` sides of the unit cube.
inline bem::Surface sides_of_cube(int count) {
  bem::Surface surface;
  for (int side = 0; side < count; ++side) {
    const auto at = [side](double a, double b) {
      Vec3 point{};
      point[side % 3] = side < 3 ? 0 : 1;
      point[(side + 1) % 3] = a;
      point[(side + 2) % 3] = b;
      return point;
    };
    surface.insert(surface.end(),
                   {{{at(0, 0), at(1, 0), at(1, 1)}}, {{at(0, 0), at(1, 1), at(0, 1)}}});
  }
  return surface;
}

}  // namespace selvage::test
