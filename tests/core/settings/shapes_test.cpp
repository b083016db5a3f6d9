#include <fmt/format.h>
#include <selvage/shapes.hpp>

#include <numbers>

#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

/// The corners of an octahedron lie in line with seeds, so that rays meet its edges.
const std::string octahedron =
    ".1 .5125 .5125\n.925 .5125 .5125\n.5125 .1 .5125\n"
    ".5125 .925 .5125\n.5125 .5125 .1\n.5125 .5125 .925\n";
const std::string seven_faces = "0 2 4\n0 2 5\n0 3 4\n0 3 5\n1 2 4\n1 2 5\n1 3 4\n";

/// Those of a cube from 0.2 to 0.8, which share no corners: each is a square from `low` to `high`.
std::string corners_of_loose_faces(double low, double high) {
  std::string text;
  for (int corner = 0; corner < 24; ++corner) {
    const int axis = corner / 8;
    Vec3 point{};
    point[axis] = corner % 8 < 4 ? 0.2 : 0.8;
    point[(axis + 1) % 3] = corner % 4 < 2 ? low : high;
    point[(axis + 2) % 3] = corner % 2 == 0 ? low : high;
    text += fmt::format("{} {} {}\n", point[0], point[1], point[2]);
  }
  return text;
}

std::string loose_faces() {
  std::string text;
  for (int n = 0; n < 24; n += 4)
    text += fmt::format("{0} {1} {2}\n{1} {2} {3}\n", n, n + 1, n + 2, n + 3);
  return text;
}

Shape shape_from(const std::string& text) {
  const Document document =
      read_files({{"in.ups", "<Uintah_specification>" + text + "</Uintah_specification>"},
                  {"closed.pts", octahedron},
                  {"closed.tri", seven_faces + "1 3 5"},
                  {"open.pts", octahedron},
                  {"open.tri", seven_faces},
                  {"overlapping.pts", corners_of_loose_faces(0.19, 0.81)},
                  {"overlapping.tri", loose_faces() + "4 5 6"},
                  {"slit.pts", corners_of_loose_faces(0.201, 0.799)},
                  {"slit.tri", loose_faces()},
                  {"stray.pts", octahedron},
                  {"stray.tri", "0 1 6"},
                  {"ell", "\xEF\xBB\xBF# x, y\r\n0, 0\r\n1, 0\r\n1,.25\r\n\r\n.5\t.25\r.5 1\n0 1"},
                  {"word", "0 0\n1 one\n"},
                  {"short", "0 0\n1\n1 1\n"}});
  return ShapeReader().read(document.root());
}

/// By seeding the unit cube.
double volume_of_shape(const std::string& text) {
  const Shape shape = shape_from(text);
  const Grid grid{{}, Vec3::filled(1.0 / 8), {{}, {8, 8, 8}}};
  double seeds = 0;
  for_each_index(grid.cells, [&](Int3 cell) {
    shape.seed(grid, cell, {5, 5, 5}, [&](Vec3 /*x*/) { ++seeds; });
  });
  return seeds / (40 * 40 * 40);
}

const std::string ball =
    "<sphere label='b'><origin>.5 .5 .5</origin><radius>.375</radius></sphere>";
const std::string lower_half = "<box><min>0 0 0</min><max>1 1 .5</max></box>";

TEST(Shapes, HaveTheirVolumes) {
  constexpr double of_ball = 4.0 / 3 * std::numbers::pi * 0.375 * 0.375 * 0.375;
  const std::map<std::string, double> cases{
      {ball, of_ball},
      {"<cylinder><bottom>.3 .3 .3</bottom><top>.7 .6 .7</top><radius>.2</radius></cylinder>",
       std::numbers::pi * 0.04 * std::sqrt(0.41)},
      {"<cone><bottom>.5 .5 .1</bottom><top>.5 .6 .9</top><bottom_radius>.4</bottom_radius>"
       "<top_radius>.1</top_radius></cone>",
       std::numbers::pi / 3 * std::sqrt(0.65) * (0.16 + 0.04 + 0.01)},
      {"<ellipsoid><origin>.5 .5 .5</origin><rx>.4</rx><ry>.3</ry><rz>.2</rz></ellipsoid>",
       4 * std::numbers::pi / 3 * 0.024},
      {"<ellipsoid><origin>.5 .5 .5</origin><v1>.3 .3 0</v1><v2>-.2 .2 0</v2><v3>0 0 .4</v3>"
       "</ellipsoid>",
       4 * std::numbers::pi / 3 * 0.048},
      {"<torus><center>.5 .5 .5</center><major_radius>.3</major_radius><axis>y</axis>"
       "<minor_radius>.15</minor_radius><theta>.4</theta></torus>",
       2 * std::numbers::pi * std::numbers::pi * 0.3 * 0.0225},
      {"<parallelepiped><p1>.1 .1 .1</p1><p2>.7 .2 .1</p2><p3>.2 .8 .1</p3><p4>.2 .2 .8</p4>"
       "</parallelepiped>",
       0.41 * 0.7},
      {"<polyhedron><center>.1 .1 .1</center><bounds><half_space><planePoint>1 0 0</planePoint>"
       "<normal>-1 -1 -1</normal></half_space></bounds></polyhedron>",
       1.0 / 6},
      {"<tri><name>closed</name></tri>", 4.0 / 3 * std::pow(0.4125, 3)},
      {"<line_segment><name>ell</name></line_segment>", 0.625},
      {"<null/>", 0},
      {ball + lower_half, 0.5 + of_ball / 2},
      {"<union>" + ball + lower_half + "</union>", 0.5 + of_ball / 2},
      {"<intersection>" + lower_half + ball + "</intersection>", of_ball / 2},
      {"<difference>" + lower_half + ball + "</difference>", 0.5 - of_ball / 2},
      {"<difference>" + ball + lower_half + "</difference><sphere label='b'/>", of_ball}};
  for (const auto& [text, volume] : cases)
    EXPECT_NEAR(volume_of_shape(text), volume, 0.003) << text;
}

/// The first also has one triangle twice, which misleads a single ray.
TEST(Shapes, ASurfaceMayHaveFacesThatOverlapOrLeaveSlits) {
  for (const std::string name : {"overlapping", "slit"})
    EXPECT_NEAR(volume_of_shape("<tri><name>" + name + "</name></tri>"), 0.216, 1e-12) << name;
}

TEST(Shapes, HoldTheirSurfacesButNotWhereTheyAreCut) {
  EXPECT_TRUE(shape_from(ball).contains({0.875, 0.5, 0.5}));
  EXPECT_TRUE(shape_from(lower_half).contains({1, 0, 0.5}));
  EXPECT_FALSE(shape_from(lower_half).contains({1, 0, std::nextafter(0.5, 1)}));
  EXPECT_FALSE(
      shape_from("<difference>" + ball + lower_half + "</difference>").contains({0.5, 0.5, 0.5}));
}

TEST(Shapes, HaveNoSurfaceNearerThanTheirDepth) {
  const std::string rod =
      "<cylinder><bottom>.3 .3 .3</bottom><top>.7 .6 .7</top><radius>.2</radius></cylinder>";
  Dice dice(1);
  const auto share = [&] { return (dice.between(0, 9999) + 0.5) / 10000; };
  const auto anywhere = [&] { return Vec3{share(), share(), share()}; };
  const std::string both = ball + lower_half;
  const std::string common = "<intersection>" + both + "</intersection>";
  const std::string drilled = "<difference><union>" + both + "</union>" + rod + "</difference>";
  for (const std::string& text : {ball, rod, lower_half, both, common, drilled}) {
    const Shape shape = shape_from(text);
    for (int trial = 0; trial < 5000; ++trial) {
      const Vec3 point = anywhere();
      const Vec3 way = anywhere() - Vec3::filled(0.5);
      const double depth = shape.depth(point);
      const Vec3 near = point + way * (0.999 * depth / std::sqrt(dot(way, way)));
      ASSERT_EQ(shape.contains(near), depth > 0) << text;
    }
  }
  EXPECT_EQ(shape_from(ball).depth({0.5, 0.5, 0.25}), 0.125);
  EXPECT_EQ(shape_from(lower_half).depth({0.5, 0.5, 0.75}), -0.25);
  EXPECT_NEAR(shape_from(rod).depth({0.5, 0.45, 0.5}), 0.2, 1e-15);
}

TEST(Shapes, AreSeededWithZFastest) {
  std::vector<Vec3> seeds;
  shape_from(lower_half).seed({{}, {1, 1, 1}, {}}, {}, {2, 1, 4}, [&](Vec3 x) {
    seeds.push_back(x);
  });
  EXPECT_EQ(seeds, (std::vector<Vec3>{
                       {.25, .5, .125}, {.25, .5, .375}, {.75, .5, .125}, {.75, .5, .375}}));
}

TEST(Shapes, RefuseWhatIsUnclear) {
  const std::map<std::string, std::string> cases{
      {"no thickness along y", "<box><min>0 1 0</min><max>1 1 1</max></box>"},
      {"names two shapes", ball + ball},
      {"no <box> before this one is labelled 'b'", ball + "<box label='b'/>"},
      {"has 1 shape", "<difference>" + ball + "</difference>"},
      {"has 0 shapes", "<union/>"},
      {"no length",
       "<cylinder><bottom>0 0 0</bottom><top>0 0 0</top><radius>1</radius></cylinder>"},
      {"surface is open at", "<tri><name>open</name></tri>"},
      {"the corner 6, but there are 6 points", "<tri><name>stray</name></tri>"},
      {"cannot read the file 'absent.pts'", "<tri><name>absent</name></tri>"},
      {"line 2 of 'word' has 'one'", "<line_segment><name>word</name></line_segment>"},
      {"line 2 of 'short' has 1", "<line_segment><name>short</name></line_segment>"},
      {"no volume",
       "<parallelepiped><p1>0 0 0</p1><p2>1 0 0</p2><p3>0 1 0</p3><p4>1 1 0</p4></parallelepiped>"},
      {"not supported", "<corrugated/>"}};
  for (const auto& each : cases)
    EXPECT_TRUE(refuses([&] { shape_from(each.second); }, {each.first}));
}

}  // namespace
}  // namespace selvage::test
