// Surfaces from mesh files.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

#include "boundary_elements/surface.hpp"

namespace selvage::components::bem {

struct BadMesh : std::runtime_error {
  explicit BadMesh(const std::string& cause, const char* advice = "Export the mesh again")
      : runtime_error(cause), remedy(advice) {}
  const char* remedy;
};

struct Mesh {
  Surface surface;
  std::size_t left_out = 0;  ///< Triangles that have no area, or repeat another.
};

/// The ending of `name` tells the format: .obj, .ply, .off, .msh, or else STL. Throws `BadMesh`
/// unless there are triangles with an area, and all are finite.
Mesh read_mesh(std::string_view bytes, const std::filesystem::path& name);

/// These two cut polygons into triangles, and load their library at the first call.
Surface read_with_assimp(std::string_view bytes, const std::string& format);
Surface read_with_gmsh(std::string_view bytes);

}  // namespace selvage::components::bem
