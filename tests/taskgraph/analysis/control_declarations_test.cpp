#include <selvage/model_registry.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/model.hpp"

namespace selvage::test {
namespace {

testing::AssertionResult refuses_control(const Declare& initialize, const Declare& advance,
                                         const std::vector<std::string>& parts) {
  return refuses<DeclarationError>(
      [&] { const Model model(level_of({4, 4, 4}, {1, 1, 1}), initialize, advance, {}); }, parts);
}

TEST(ControlDeclarations, FaultsAreFoundBeforeTheFirstStep) {
  const Declare nothing = [](Tasks& /*tasks*/) {};
  const auto redoing = [](RedoRule rule) -> Declare {
    return [rule](Tasks& tasks) { tasks.scope("ice").redo_if(when(Any("bad")), "why", rule); };
  };
  EXPECT_TRUE(refuses_control(redoing({}), nothing, {"redo_if 'ice: why'", "step 0"}));
  EXPECT_TRUE(refuses_control(nothing, redoing({1}), {"scales the step by 1"}));
  EXPECT_TRUE(refuses_control(nothing, redoing({NAN}), {"between 0 and 1"}));
  EXPECT_TRUE(refuses_control(nothing, redoing({0.5, 0}), {"allows 0 redos"}));
  EXPECT_TRUE(refuses_control(nothing, redoing({}), {"'ice.bad', which advance does not compute"}));
  EXPECT_TRUE(refuses_control(nothing, [](Tasks& tasks) { tasks.scope("a/b"); },
                              {"a scope cannot be called 'a/b'"}));
  const Declare reporting = [](Tasks& tasks) {
    tasks.report([](double mass) { return std::to_string(mass); }, Sum<>("mass"));
  };
  EXPECT_TRUE(refuses_control(reporting, nothing, {"a report is declared in initialize"}));
  EXPECT_TRUE(
      refuses_control(nothing, reporting, {"a report takes 'mass', which advance does not"}));
  const Declare two_counters = [](Tasks& tasks) {
    for (const char* name : {"a", "b"}) tasks.scope(name).work(CellField<float>("rays"));
  };
  EXPECT_TRUE(refuses_control(nothing, two_counters, {"work names both 'a.rays' and 'b.rays'"}));
}

TEST(ControlDeclarations, OnlyAFieldHasUnitsAndAlwaysTheSame) {
  const CellField<double> u("u");
  const auto giving = [](const auto& variable, const char* text) -> Declare {
    return [=](Tasks& tasks) { tasks.units(variable, text); };
  };
  EXPECT_TRUE(refuses_control(giving(u, "m"), giving(u, "s"), {"units of 'u'", "differ"}));
  EXPECT_TRUE(refuses_control(giving(u, ""), giving(u, ""), {"units of 'u' are empty"}));
  EXPECT_TRUE(
      refuses_control(giving(u, "m"), giving(Sum<>("total"), "m"), {"'total' is no field"}));
}

TEST(ControlDeclarations, ScopesQualifyNamesOnceAndAddTheirWeights) {
  const Declare advance = [](Tasks& tasks) {
    Tasks inner = tasks.scope("a").scope("b");
    const CellField<double> u = inner.qualified(of_material(1, CellField<double>("u")));
    EXPECT_EQ(tasks.scope("c").qualified(u).name(), "a.b.u_1");
    EXPECT_EQ(u.variable().label(), "a.b.u");
    EXPECT_EQ(inner.qualified(Sum<>(".hidden")).name(), ".a.b.hidden");
    EXPECT_EQ(tasks.qualified(inner.qualified(Particles("p")).position()).name(), "a.b.p.x");
    tasks.weights([](const Box& /*cells*/, double /*time*/) { return 1.0; });
    inner.weights([](const Box& /*cells*/, double time) { return time; });
  };
  const Model model(level_of({4, 4, 4}, {1, 1, 1}), [](Tasks& /*tasks*/) {}, advance, {});
  EXPECT_EQ(model.program().weights.at(0)({}, 2), 3);
}

TEST(ControlDeclarations, ARegistryNeedsDistinctNamesAndAKnownDefault) {
  const auto number = [](int value) {
    return
        [value](const Input& /*input*/, int scale) { return std::make_unique<int>(value * scale); };
  };
  ModelRegistry<int, int> registry("kind", "two");
  const Document input = document_of("<given><kind>ONE</kind></given><plain/>");
  registry.add("one", number(1));
  EXPECT_TRUE(refuses<DeclarationError>([&] { registry.add("One", number(1)); }, {"two models"}));
  EXPECT_TRUE(refuses<DeclarationError>([&] { registry.make(input.root().child("plain"), 1); },
                                        {"the default model 'two'"}));
  registry.add("two", number(2));
  EXPECT_EQ(*registry.make(input.root().child("given"), 10), 10);
  EXPECT_EQ(*registry.make(input.root().child("plain"), 10), 20);
}

}  // namespace
}  // namespace selvage::test
