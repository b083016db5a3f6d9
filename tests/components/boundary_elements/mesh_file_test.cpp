#include <algorithm>

#include "tests/components/boundary_elements/meshes.hpp"
#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

std::string text_of_mesh(const std::string& bytes, const char* name) {
  return ascii_stl(bem::read_mesh(bytes, name).surface);
}

std::string with_all(std::string text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

TEST(MeshFiles, AnStlIsTheSameHoweverItIsExported) {
  const bem::Surface cube = sides_of_cube(6);
  const std::string text = ascii_stl(cube);
  const std::string binary = binary_stl(cube);
  const std::string unclosed = text.substr(0, text.find("endsolid"));
  std::string upper = text;
  std::transform(upper.begin(), upper.end(), upper.begin(), [](int c) { return std::toupper(c); });
  const std::map<std::string, std::string> forms{
      {"plain", text},
      {"binary", binary},
      {"a trailing byte", binary + '\n'},
      {"padding", binary + std::string(100, '\0')},
      {"a binary's endsolid", binary + "endsolid " + std::string(91, 'x')},
      {"no count", std::string(binary).replace(80, 4, 4, '\0')},
      {"no endsolid", unclosed},
      {"a bare end", unclosed + "end\n"},
      {"padded text", unclosed + std::string(9, '\0') + '\x1a'},
      {"two solids", ascii_stl({cube.begin(), cube.begin() + 5}) + ascii_stl({}) +
                         ascii_stl({cube.begin() + 5, cube.end()})},
      {"upper case", upper},
      {"CRLF and a mark", "\xef\xbb\xbf " + with_all(text, "\n", "\r\n")},
      {"one line", with_all(text, "\n", " ")},
      {"odd names", with_all(text, "a name", "outer vertex of caf\xc3\xa9")},
      {"odd normals", with_all(text, "normal 0 0 0", "normal -1.#IND nan 0")},
      {"odd numbers", with_all(text, "vertex 1", "vertex\t+1.0E+00")}};
  for (const auto& [form, bytes] : forms) EXPECT_EQ(text_of_mesh(bytes, "a.STL"), text) << form;
}

TEST(MeshFiles, TrianglesThatAddNothingAreLeftOutInAnyUnits) {
  for (const double unit : {0x1p-40, 1.0, 0x1p30}) {
    bem::Surface clean = sides_of_cube(6);
    for (bem::Triangle& triangle : clean) {
      for (Vec3& corner : triangle.corners) corner = (corner + Vec3{3, 5, 7}) * unit;
    }
    const auto [a, b, c] = clean[0].corners;
    bem::Surface cluttered = clean;
    cluttered.insert(
        cluttered.begin() + 1,
        {{{a, a, a}}, {{a, b, b}}, {{a, a + (c - a) * (1.0 / 3), c}}, {{c, b, a}}, clean[0]});
    for (const auto write : {ascii_stl, binary_stl}) {
      EXPECT_EQ(text_of_mesh(write(cluttered), "a.stl"), text_of_mesh(write(clean), "a.stl"));
      EXPECT_EQ(bem::read_mesh(write(cluttered), "a.stl").left_out, 5U);
    }
  }
}

TEST(MeshFiles, AnStlIsRefusedIfItEndsWithinAFacet) {
  const std::string binary = binary_stl(sides_of_cube(1));
  for (std::size_t size = 0; size < binary.size(); ++size)
    EXPECT_THROW(bem::read_mesh(binary.substr(0, size), "a.stl"), bem::BadMesh) << size;
  const std::string text = ascii_stl(sides_of_cube(1));
  for (std::size_t size = 0; size < text.find("endsolid"); ++size) {
    const std::string start = text.substr(0, size);
    if (start.ends_with("endfacet") || start.ends_with("endfacet\n")) continue;
    EXPECT_THROW(bem::read_mesh(start, "a.stl"), bem::BadMesh) << size;
  }
}

/// A pyramid of height 2 on a square of side 3, whose base is one quadrangle.
const std::map<std::string, std::string>& pyramids() {
  static const std::string corners = "0 0 0\n3 0 0\n3 3 0\n0 3 0\n1.5 1.5 2\n";
  static const std::string faces = "4 3 2 1 0\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n";
  static const std::map<std::string, std::string> files{
      {"a.obj",
       "# A pyramid\nmtllib absent.mtl\nv 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1.5 1.5 2\nvn 0 0 "
       "-1\n"
       "g base\nf 4//1 3//1 2//1 1//1\ng sides\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf -2 -5 -1\nl 1 3\n"},
      {"a.off", "OFF\n5 5 8\n" + corners + faces},
      {"a.ply",
       "ply\nformat ascii 1.0\nelement vertex 5\nproperty double x\nproperty double y\n"
       "property double z\nelement face 5\nproperty list uchar int vertex_indices\nend_header\n" +
           corners + faces},
      {"2.2.msh",
       "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n5\n1 0 0 0\n2 3 0 0\n3 3 3 0\n4 0 3 0\n"
       "9 1.5 1.5 2\n$EndNodes\n$Elements\n7\n1 1 2 0 1 1 2\n2 3 2 0 1 4 3 2 1\n3 2 2 0 2 1 2 9\n"
       "4 2 2 0 2 2 3 9\n5 2 2 0 2 3 4 9\n6 2 2 0 2 4 1 9\n7 7 2 0 1 1 2 3 4 9\n$EndElements\n"},
      {"4.1.msh",
       "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 5 1 5\n2 1 0 5\n1\n2\n3\n4\n5\n" + corners +
           "$EndNodes\n$Elements\n2 5 1 5\n2 1 3 1\n1 4 3 2 1\n2 1 2 4\n2 1 2 5\n3 2 3 5\n4 3 4 5\n"
           "5 4 1 5\n$EndElements\n"}};
  return files;
}

TEST(MeshFiles, EveryFormatGivesTheAreaAndVolumeOfAPyramid) {
  for (const auto& [name, text] : pyramids()) {
    for (const std::string& bytes :
         {text, "\xef\xbb\xbf" + with_all(text, "\n", "\r\n"), text.substr(0, text.size() - 1)}) {
      const bem::Surface surface = bem::read_mesh(bytes, name).surface;
      double area = 0;
      double volume = 0;
      for (const bem::Triangle& triangle : surface) {
        area += triangle.area();
        volume += dot(triangle.centre(), triangle.vector_area()) / 3;
      }
      EXPECT_EQ(surface.size(), 6U) << name;
      EXPECT_NEAR(area, 24, 1e-12) << name;
      EXPECT_NEAR(volume, 6, 1e-12) << name;
    }
  }
}

TEST(MeshFiles, OtherFormatsAreRefusedIfLinesAreMissing) {
  for (const auto& [name, text] : pyramids()) {
    if (name == "a.obj") continue;  // It does not say how long it is.
    for (auto end = text.find('\n'); end + 1 < text.size(); end = text.find('\n', end + 1))
      EXPECT_THROW(bem::read_mesh(text.substr(0, end + 1), name), bem::BadMesh) << name << end;
  }
  EXPECT_THROW(bem::read_mesh("v 0 0 0\nv 1 0 0\nf 1 2 3\n", "a.obj"), bem::BadMesh);
  EXPECT_TRUE(refuses<bem::BadMesh>([] { bem::read_mesh("Point(1) = {0, 0, 0};", "a.msh"); },
                                    {"$MeshFormat"}));
}

}  // namespace
}  // namespace selvage::test
