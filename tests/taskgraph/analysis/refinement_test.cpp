// What the compiler refuses on a refined grid.
#include <selvage/selvage.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/model.hpp"

namespace selvage::test {
namespace {

struct Idle {
  template <class... Views>
  KOKKOS_FUNCTION void operator()(Point /*p*/, Views&&... /*views*/) const {}
};

struct Always {
  KOKKOS_FUNCTION bool operator()(Point /*p*/, In<double> /*field*/) const { return true; }
};

struct NoFlux {
  KOKKOS_FUNCTION double operator()(Point /*p*/, int /*axis*/, In<double> /*field*/) const {
    return 0;
  }
};

const CellField<double> carried{"carried", walls::constant(0)};
const CellField<double> derived{"derived", walls::constant(0)};
using Refine = std::function<void(Refinement&)>;

/// Carries one field on two subcycled levels, and declares what it is given besides.
struct Carrying : RefinedComponent {
  Carrying(Declare in_advance, Refine in_refine)
      : stepping(std::move(in_advance)), refining(std::move(in_refine)) {}

  void initialize(Tasks& tasks) override { tasks.host_kernel("start", Idle{}, computes(carried)); }
  void advance(Tasks& tasks) override {
    tasks.host_kernel("carry", Idle{}, reads(old(carried), halo::faces(1)), computes(carried));
    if (stepping) stepping(tasks);
  }
  void refine(Refinement& refinement) override {
    if (refining) refining(refinement);
  }

  Declare stepping;
  Refine refining;
};

testing::AssertionResult is_refused_on_two_levels(const Declare& advance, const Refine& refine,
                                                  const std::string& words) {
  const Level base = level_of({8, 8, 8}, {1, 1, 1});
  const Grid fine{{}, Vec3::filled(0.5), {{}, Int3::filled(16)}};
  const RefinementRules rules{.finer = {{Int3::filled(2), fine, {}, Int3::filled(4)}},
                              .regridder = RefinementRules::Regridder{}};
  Carrying component(advance, refine);
  return refuses<DeclarationError>([&] { const Model model(base, rules, component, {}); }, {words});
}

TEST(RefinedPrograms, RefuseTasksThatCannotBeJoined) {
  const Sum<> total("total");
  const std::vector<std::pair<Declare, std::string>> cases{
      {[](Tasks& tasks) { tasks.coarsened({2, 2, 2}); }, "cannot be coarsened"},
      {[&](Tasks& tasks) {
         tasks.host_kernel("sum", Idle{}, reads(carried), computes(total));
         tasks.host_kernel("scale", Idle{}, reads(total), modifies(carried));
       },
       "before the finer levels have taken their steps"},
      {[](Tasks& tasks) {
         if (tasks.level() == 0) return;
         tasks.host_kernel("derive", Idle{}, computes(derived));
         tasks.host_kernel("smooth", Idle{}, reads(derived, halo::faces(1)), modifies(carried));
       },
       "all cells of level 0 need it too"}};
  for (const auto& [advance, words] : cases)
    EXPECT_TRUE(is_refused_on_two_levels(advance, nullptr, words));
}

TEST(RefinedPrograms, RefuseFlagsAndFluxesThatCannotBeEvaluated) {
  const Declare derive = [](Tasks& tasks) {
    tasks.host_kernel("derive", Idle{}, computes(derived));
  };
  const std::vector<std::pair<Refine, std::string>> cases{
      {[](Refinement& level) { level.flag(Always{}, reads(old(carried))); },
       "without old or whole"},
      {[](Refinement& level) { level.flag(Always{}, reads(derived)); },
       "no task computes for step 0"},
      {[](Refinement& level) {
         for (int n = 0; n < 2; ++n) level.flag(Always{}, reads(carried));
       },
       "declared twice"},
      {[](Refinement& level) { level.conserve(carried, NoFlux{}, reads(carried)); },
       "that the step replaces"},
      {[](Refinement& level) {
         if (level.tasks().level() == 1) level.conserve(carried, NoFlux{}, reads(old(carried)));
       },
       "Call conserve(...) on both"}};
  for (const auto& [refine, words] : cases)
    EXPECT_TRUE(is_refused_on_two_levels(derive, refine, words));
}

TEST(RefinedPrograms, RefuseTransfersThatCannotRun) {
  const Declare derive = [](Tasks& tasks) {
    tasks.host_kernel("derive", Idle{}, computes(derived));
  };
  const auto interpolate_from = [](const detail::Argument<In<double>>& source) -> Refine {
    return [=](Refinement& level) { level.interpolate(Idle{}, source, computes(carried)); };
  };
  const auto fill_with = [](const CellField<double>& other) -> Refine {
    return [=](Refinement& level) { level.host_fill(Idle{}, computes(carried), computes(other)); };
  };
  const std::vector<std::pair<Refine, std::string>> cases{
      {interpolate_from(reads(old(carried))), "cannot use 'carried' in this way"},
      {interpolate_from(reads(coarser(carried, Int3::filled(2)))), "reads(coarser(f), halo)"},
      {interpolate_from(reads(derived)), "reads 'derived' on its own level"},
      {interpolate_from(reads(derived, halo::all(-1))), "negative halo"},
      {fill_with(carried), "computes 'carried' a second time"},
      {fill_with(CellField<double>("bare")), "differ beyond the boundary"},
      {fill_with(derived), "all cells of level 1 need 'derived'. Compute it there, in initialize"},
      {[](Refinement& level) { level.host_fill(Idle{}, reads(derived)); }, "reads of tables"},
      {[](Refinement& level) { level.host_fill(Idle{}); }, "writes nothing"},
      {[](Refinement& level) { level.average(Idle{}, reads(derived), computes(carried)); },
       "reads(finer(f))"},
      {[](Refinement& level) { level.average(Idle{}, reads(finer(derived)), computes(carried)); },
       "to average 'carried' on level 1, all cells of level 1 need 'derived'"}};
  for (const auto& [refine, words] : cases)
    EXPECT_TRUE(is_refused_on_two_levels(derive, refine, words));
  EXPECT_TRUE(is_refused_on_two_levels([](Tasks& tasks) { mark_covered(tasks, derived); }, nullptr,
                                       "outside initialize"));
}

}  // namespace
}  // namespace selvage::test
