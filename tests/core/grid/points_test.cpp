#include "core/grid/points.hpp"

#include "core/settings/boundary_conditions.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

TEST(Points, APeriodicAxisHasNoLastNode) {
  const Level level = level_of({4, 5, 6}, {1, 1, 1}, {0, 1, 0});
  EXPECT_EQ(Points(level, Centring::node, {}).domain().volume(), 5 * 5 * 7);
  EXPECT_EQ(Points(level, Centring::z_face, {}).domain().volume(), 4 * 5 * 7);
  EXPECT_EQ(Points(level, Centring::cell, {1, 1, 2}).all().volume(), 6 * 5 * 10);
  EXPECT_TRUE(Points(level, Centring::node, {}).side(Face::y_minus).empty());
}

TEST(Points, ASharedNodeBelongsToTheHighSide) {
  const Level level = level_of({4, 1, 1}, {2, 1, 1});
  const Points nodes(level, Centring::node, {});
  EXPECT_EQ(nodes.owned_by(0, {{0, 0, 0}, {2, 1, 1}}).bounds(), (Box{{0, 0, 0}, {2, 2, 2}}));
  EXPECT_EQ(nodes.owned_by(0, {{2, 0, 0}, {4, 1, 1}}).bounds(), (Box{{2, 0, 0}, {5, 2, 2}}));
}

TEST(Points, EachPointOfAnLShapeHasOneOwner) {
  const Level level = level_of({{{{0, 0, 0}, {4, 2, 1}}}, {{{0, 2, 0}, {2, 4, 1}}}});
  for (const int extra : {0, 1}) {
    const Points nodes(level, Centring::node, Int3::filled(extra));
    const BoxSet first = nodes.owned_by(0, level.boxes()[0].cells);
    const BoxSet second = nodes.owned_by(1, level.boxes()[1].cells);
    const int side = 5 + 2 * extra;
    EXPECT_TRUE((first & second).empty());
    EXPECT_EQ(first.volume() + second.volume(), (side * side - 4) * (2 + 2 * extra));
  }
  EXPECT_EQ(Points(level, Centring::cell, {}).side(Face::x_plus).volume(), 4);
}

/// The conditions of a level of 10^3 cells of size 1.
struct Conditions {
  explicit Conditions(const std::string& faces)
      : document(document_of("<BoundaryConditions>" + faces + "</BoundaryConditions>")),
        level(level_of({10, 10, 10}, {1, 1, 1})),
        conditions(document.root(), level) {}

  std::vector<BoundaryConditions::Zone> on_x_minus(Centring centring) {
    return conditions.zones("T", Face::x_minus, Points(level, centring, {}));
  }

  Document document;
  Level level;
  BoundaryConditions conditions;
};

std::string face(const std::string& where, const std::string& entry = "id='0' label='T'") {
  return "<Face " + where + "><BCType " + entry + " var='Dirichlet' value='1'/></Face>";
}

TEST(BoundaryConditions, ShapesCoverThePointsThatTheirRulesSay) {
  const std::map<std::string, std::int64_t> nodes_covered{
      {"circle='x-' origin='0 5 5' radius='2'", 13},
      {"annulus='x-' origin='0 5 5' inner_radius='1' outer_radius='2'", 8},
      {"rectangle='x-' lower='0 1 2' upper='0 3 6'", 15},
      {"rectangulus='x-' inner_lower='0 2 2' inner_upper='0 3 3' outer_lower='0 1 1' "
       "outer_upper='0 4 4'",
       12},
      {"ellipse='x-' origin='0 5 5' major_radius='3.1' minor_radius='0.5' angle='90'", 7}};
  for (const auto& [shape, count] : nodes_covered) {
    const auto zones = Conditions(face(shape) + face("side='x-'")).on_x_minus(Centring::node);
    ASSERT_EQ(zones.size(), 2U);
    EXPECT_EQ(zones[1].points.volume(), count) << shape;
    EXPECT_EQ(zones[0].points.volume(), 121 - count) << shape;
  }
  Conditions disc(face("side='x-'") + face("circle='x-' origin='0 5 5' radius='1'"));
  EXPECT_EQ(disc.on_x_minus(Centring::cell)[1].points.bounds(), (Box{{0, 4, 4}, {1, 6, 6}}));
}

TEST(BoundaryConditions, AnEntryForTheMaterialBeatsOneForAll) {
  Conditions given(
      "<Face side='x-'><BCType id='0' label='T' var='Neumann'><value>2</value></BCType>"
      "<BCType id='all' label='T' var='Dirichlet' value='3'/></Face>");
  const std::optional<BoundaryCondition> found = given.on_x_minus(Centring::cell)[0].condition;
  EXPECT_EQ(found ? found->kind : "", "Neumann");
  EXPECT_EQ(found ? found->value<double>() : 0, 2);
}

TEST(BoundaryConditions, RefuseWhatIsUnclear) {
  const std::map<std::string, std::string> cases{
      {"given twice", face("side='x-'") + face("side='x-'")},
      {"x-, x+, y-", face("side='left'")},
      {"no side", face("circle='x-' origin='0 5 5' radius='2'")},
      {"does not lie on", face("side='x-'") + face("circle='x-' origin='1 5 5' radius='2'")},
      {"names no material", face("side='x-'", "label='T'")},
      {"<InteriorFace>", "<InteriorFace/>"}};
  for (const auto& each : cases) {
    EXPECT_TRUE(refuses([&] { Conditions{each.second}; }, {"in.ups:1", each.first}));
  }
}

}  // namespace
}  // namespace selvage::test
