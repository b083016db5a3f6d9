#include "boundary_elements/mesh_file.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <set>
#include <sstream>
#include <utility>

namespace selvage::components::bem {
namespace {

using std::to_string;

constexpr std::size_t stl_title_bytes = 80;
constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_facet_bytes = 50;
constexpr std::string_view mesh_blanks = " \t\r\n";

/// With blanks for all that is not printable ASCII.
std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    const auto code = static_cast<unsigned char>(letter);
    letter = code < ' ' || code > '~' ? ' ' : static_cast<char>(std::tolower(code));
  }
  return lower;
}

/// Assimp takes a file for binary only if it is exactly as long as its header says.
Surface read_binary_stl(std::string_view bytes) {
  if (bytes.size() < stl_header_bytes) throw BadMesh("the file is truncated within its header");
  std::size_t count = 0;
  for (std::size_t n = stl_header_bytes; n-- > stl_title_bytes;)
    count = count << 8 | static_cast<unsigned char>(bytes[n]);
  const std::size_t present = (bytes.size() - stl_header_bytes) / stl_facet_bytes;
  // An exporter that streams its facets may never come back to count them.
  if (count == 0) count = present;
  if (count == 0) return {};
  const std::size_t end = stl_header_bytes + count * stl_facet_bytes;
  const std::string_view rest = bytes.substr(std::min(end, bytes.size()));
  const bool has_more_facets = present > count && rest.size() % stl_facet_bytes == 0 &&
                               rest.ends_with(bytes.substr(end - 2, 2)) &&
                               rest.find_first_not_of(rest.back()) != std::string_view::npos &&
                               rest.find("endsolid") == std::string_view::npos;
  if (present < count || has_more_facets) {
    throw BadMesh(std::string("the file ") + (has_more_facets ? "miscounts" : "is truncated") +
                  ", or is no STL: its binary header announces " + to_string(count) +
                  " triangles, which take " + to_string(end) + " bytes, and it has " +
                  to_string(bytes.size()));
  }
  std::string exact(stl_title_bytes, ' ');
  for (int n = 0; n < 4; ++n) exact += static_cast<char>(count >> 8 * n);
  return read_with_assimp(exact.append(bytes, stl_header_bytes, end - stl_header_bytes), "stl");
}

/// Assimp knows only ASCII in lower case, and passes over what it does not expect.
Surface read_text_stl(std::string_view bytes) {
  const std::string text = in_lower_case(bytes);
  if (!std::string_view(text).starts_with("solid")) {
    throw BadMesh("the file is text, but no STL, which starts with 'solid'",
                  "For another format, let its name end in .obj, .ply, .off or .msh");
  }
  // It gets the loops alone: names may hold keywords, and normals are often no numbers.
  std::string loops = "solid\n";
  std::size_t facets = 0;
  std::size_t end = 0;
  for (std::size_t at = 0; (at = text.find("endloop", end)) != std::string::npos; ++facets) {
    const std::string_view facet = std::string_view(text).substr(end, at - end);
    loops.append("facet normal 0 0 0 ").append(facet.substr(facet.rfind("outer") + 1)) += '\n';
    end = at + 1;
  }
  // Some exporters end with the last facet, or with a bare "end".
  const std::string_view rest = std::string_view(text).substr(end);
  const std::size_t closed = rest.find("endfacet");
  const std::size_t next =
      closed == std::string_view::npos ? closed : rest.find_first_not_of(mesh_blanks, closed + 8);
  const bool is_whole = closed != std::string_view::npos &&
                        (next == std::string_view::npos || rest.substr(next).starts_with("end"));
  if (facets == 0 ? rest.find("facet") != std::string_view::npos
                  : !is_whole || rest.find("outer loop") != std::string_view::npos) {
    throw BadMesh("the file is truncated after " + to_string(facets) + " triangles");
  }
  Surface surface = facets == 0 ? Surface() : read_with_assimp(loops + "endsolid\n", "stl");
  if (surface.size() != facets) throw BadMesh("not every facet has three vertices");
  return surface;
}

/// Assimp would wait for the end of the header for ever, and make up the lines that are missing.
void check_length_of_ply(std::string_view bytes) {
  const std::size_t end = bytes.find("end_header");
  if (end == std::string_view::npos)
    throw BadMesh("the file is truncated, or no PLY: it has no end_header");
  std::istringstream header(std::string(bytes.substr(0, end)));
  bool is_text = false;
  std::size_t announced = 0;
  for (std::string line; std::getline(header, line);) {
    std::string word;
    std::size_t count = 0;
    if (line.starts_with("format ascii")) is_text = true;
    if (line.starts_with("element ") && std::istringstream(line) >> word >> word >> count)
      announced += count;
  }
  const std::string_view body = bytes.substr(end, bytes.find_last_not_of(mesh_blanks) - end);
  if (is_text && std::cmp_less(std::count(body.begin(), body.end(), '\n'), announced))
    throw BadMesh("the file is truncated: its header announces " + to_string(announced) + " lines");
}

/// Assimp takes ".4" for no number.
Surface read_obj(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (const char letter : bytes) {
    if (letter == '.' && !text.empty() && (text.back() == ' ' || text.back() == '\t')) text += '0';
    text += letter;
  }
  return read_with_assimp(text, "obj");
}

double farthest_coordinate(const Triangle& triangle) {
  double farthest = 0;
  for (const Vec3& corner : triangle.corners) {
    for (const double value : corner.values) farthest = std::max(farthest, std::abs(value));
  }
  return farthest;
}

/// Corners on a line stay off it by their rounding, to single precision or to seven digits.
bool has_area(const Triangle& triangle) {
  const double longest = triangle.longest_edge();
  const double least_height = std::min(1e-6 * farthest_coordinate(triangle), 1e-4 * longest);
  return 2 * triangle.area() > least_height * longest;
}

Mesh without_idle_triangles(const Surface& surface) {
  Mesh mesh;
  std::set<std::array<std::array<double, 3>, 3>> seen;
  for (const Triangle& triangle : surface) {
    if (!std::isfinite(triangle.area())) {
      throw BadMesh("triangle " + to_string(&triangle - surface.data() + 1) +
                        " has a coordinate or an area that is not finite",
                    "Remove that triangle, or repair the mesh");
    }
    std::array<std::array<double, 3>, 3> corners{};
    for (int c = 0; c < 3; ++c) std::copy_n(triangle.corners[c].values, 3, corners[c].begin());
    std::sort(corners.begin(), corners.end());
    if (has_area(triangle) && seen.insert(corners).second) mesh.surface.push_back(triangle);
  }
  if (mesh.surface.empty()) {
    throw BadMesh("the file has no triangles with an area",
                  "Export the mesh again, with the faces of its surface");
  }
  mesh.left_out = surface.size() - mesh.surface.size();
  return mesh;
}

/// Assimp rounds to single precision, which the file may exceed.
void check_rounding(const Surface& surface) {
  double rounding = 0;
  double edges = 0;
  for (const Triangle& triangle : surface) {
    rounding += std::numeric_limits<float>::epsilon() / 2 * farthest_coordinate(triangle);
    edges += triangle.longest_edge();
  }
  if (rounding > 1e-3 * edges) {
    throw BadMesh(
        "the mesh is so far from the origin that single precision, in which this format is read, "
        "distorts its triangles",
        "Move it to the origin, or export it as .msh");
  }
}

}  // namespace

Mesh read_mesh(std::string_view bytes, const std::filesystem::path& name) {
  std::string_view text = bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
  text.remove_prefix(std::min(text.find_first_not_of(mesh_blanks), text.size()));
  if (text.empty()) throw BadMesh("the file is empty");
  const std::string ending = in_lower_case(name.extension().string());
  if (ending == ".msh") return without_idle_triangles(read_with_gmsh(text));
  const bool is_stl = ending != ".obj" && ending != ".ply" && ending != ".off";
  // A binary file's title may start with "solid" too, but its count of triangles has a zero byte.
  if (is_stl && bytes.substr(0, stl_header_bytes).find('\0') != std::string_view::npos)
    return without_idle_triangles(read_binary_stl(bytes));
  if (ending == ".ply") check_length_of_ply(text);
  const Surface surface = [&] {
    if (is_stl) return read_text_stl(text);
    return ending == ".obj" ? read_obj(text) : read_with_assimp(text, ending.substr(1));
  }();
  check_rounding(surface);
  return without_idle_triangles(surface);
}

}  // namespace selvage::components::bem
