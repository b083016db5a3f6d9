#include "stl.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <charconv>
#include <map>

namespace selvage::components::bem {
namespace {

using std::to_string;

constexpr const char* export_again = "Export the mesh again, as ASCII or binary STL";
constexpr const char* repair_it = "Remove that triangle, or repair the mesh";

constexpr std::size_t title_bytes = 80;
constexpr std::size_t header_bytes = 84;
constexpr std::size_t facet_bytes = 50;

std::uint32_t little_endian(std::string_view bytes, std::size_t at) {
  std::uint32_t word = 0;
  for (std::size_t n = 4; n-- > 0;) word = word << 8 | static_cast<unsigned char>(bytes[at + n]);
  return word;
}

Surface read_binary_stl(std::string_view bytes) {
  if (bytes.size() < header_bytes) {
    throw BadMesh("the file neither starts with 'solid' nor is as long as a binary STL's header",
                  export_again);
  }
  const std::size_t count = little_endian(bytes, title_bytes);
  if (const std::size_t needed = header_bytes + count * facet_bytes; bytes.size() != needed) {
    throw BadMesh(std::string("the file is ") + (bytes.size() < needed ? "truncated" : "too long") +
                      ", or no STL: its binary header announces " + to_string(count) +
                      " triangles, which take " + to_string(needed) + " bytes, and it has " +
                      to_string(bytes.size()),
                  export_again);
  }
  Surface surface(count);
  for (std::size_t facet = 0; facet < count; ++facet) {
    std::size_t at = header_bytes + facet * facet_bytes + 3 * sizeof(float);  // past the normal
    for (Vec3& corner : surface[facet].corners) {
      for (int axis = 0; axis < 3; ++axis, at += sizeof(float))
        corner[axis] = std::bit_cast<float>(little_endian(bytes, at));
    }
  }
  return surface;
}

/// The words of an ASCII file, in lower case.
class StlWords {
 public:
  explicit StlWords(std::string_view text) : text_(text) {
    if (text_.starts_with("\xef\xbb\xbf")) at_ = 3;
    advance();
  }

  bool is_at_end() const { return word_.empty(); }
  bool is_at(std::string_view keyword) const { return word_ == keyword; }

  void expect(std::string_view keyword) {
    if (!is_at(keyword)) refuse("'" + std::string(keyword) + "'");
    advance();
  }

  /// The keyword is followed by a name, which may be missing or have blanks.
  void expect_named(std::string_view keyword) {
    if (is_at(keyword)) at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    expect(keyword);
  }

  double number() {
    double value = 0;
    const char* last = word_.data() + word_.size();
    const auto [end, error] =
        std::from_chars(word_.data() + (word_.starts_with('+') ? 1 : 0), last, value);
    if (error != std::errc() || end != last) refuse("a number");
    advance();
    return value;
  }

  void advance() {
    constexpr std::string_view blanks = " \t\r\n";
    start_ = std::min(text_.find_first_not_of(blanks, at_), text_.size());
    at_ = std::min(text_.find_first_of(blanks, start_), text_.size());
    word_ = text_.substr(start_, at_ - start_);
    for (char& letter : word_) {
      const auto code = static_cast<unsigned char>(letter);
      letter = std::isprint(code) != 0 ? static_cast<char>(std::tolower(code)) : '?';
    }
  }

 private:
  [[noreturn]] void refuse(const std::string& wanted) const {
    const std::string_view before = text_.substr(0, start_);
    const std::string line = to_string(1 + std::count(before.begin(), before.end(), '\n'));
    if (at_ == text_.size()) {
      throw BadMesh("the file is truncated: it ends in line " + line + ", without " + wanted,
                    export_again);
    }
    throw BadMesh(
        "line " + line + " of the file has '" + word_.substr(0, 40) + "' in place of " + wanted,
        export_again);
  }

  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t at_ = 0;
  std::string word_;
};

Triangle read_facet(StlWords& words) {
  words.expect("facet");
  words.expect("normal");
  for (int axis = 0; axis < 3; ++axis) words.advance();  // It is not needed, and often no number.
  words.expect("outer");
  words.expect("loop");
  Triangle triangle{};
  for (Vec3& corner : triangle.corners) {
    words.expect("vertex");
    for (int axis = 0; axis < 3; ++axis) corner[axis] = words.number();
  }
  words.expect("endloop");
  words.expect("endfacet");
  return triangle;
}

Surface read_ascii_stl(StlWords words) {
  Surface surface;
  while (!words.is_at_end()) {
    words.expect_named("solid");
    while (words.is_at("facet")) surface.push_back(read_facet(words));
    words.expect_named("endsolid");
  }
  return surface;
}

void check_triangles(const Surface& surface) {
  if (surface.empty()) throw BadMesh("the file has no triangles", export_again);
  constexpr double least_relative_area = 1e-7;  // what the rounding of a binary file can leave
  std::map<std::array<std::array<double, 3>, 3>, std::size_t> seen;
  for (std::size_t n = 1; n <= surface.size(); ++n) {
    const Triangle& triangle = surface[n - 1];
    const std::string name = "triangle " + to_string(n);
    if (!std::isfinite(triangle.area()))
      throw BadMesh(name + " has a coordinate or an area that is not finite", repair_it);
    if (triangle.area() <= least_relative_area * std::pow(triangle.longest_edge(), 2))
      throw BadMesh(name + " is degenerate: its corners lie on a line", repair_it);
    std::array<std::array<double, 3>, 3> corners{};
    for (int c = 0; c < 3; ++c) std::copy_n(triangle.corners[c].values, 3, corners[c].begin());
    std::sort(corners.begin(), corners.end());
    if (const auto [first, is_new] = seen.emplace(corners, n); !is_new)
      throw BadMesh(name + " repeats triangle " + to_string(first->second), repair_it);
  }
}

}  // namespace

Surface read_stl(std::string_view bytes) {
  if (bytes.empty()) throw BadMesh("the file is empty", export_again);
  // A binary file's title may start with "solid" too, but its count of triangles has a zero byte.
  const bool is_text = bytes.substr(0, header_bytes).find('\0') == std::string_view::npos;
  const StlWords words(bytes);
  Surface surface =
      is_text && words.is_at("solid") ? read_ascii_stl(words) : read_binary_stl(bytes);
  check_triangles(surface);
  return surface;
}

}  // namespace selvage::components::bem
