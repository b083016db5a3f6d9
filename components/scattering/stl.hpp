// Reads STL files.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "surface.hpp"

namespace selvage::components::bem {

struct BadMesh : std::runtime_error {
  BadMesh(const std::string& cause, const char* advice) : runtime_error(cause), remedy(advice) {}
  const char* remedy;
};

/// The triangles of an ASCII or a binary file. Throws `BadMesh` unless there are some, and all are
/// finite, distinct and of some area.
Surface read_stl(std::string_view bytes);

}  // namespace selvage::components::bem
