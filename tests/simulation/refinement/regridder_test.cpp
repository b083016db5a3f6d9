#include "simulation/refinement/regridder.hpp"

#include "simulation/refinement/dilations.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

TEST(Regridder, DilatesByWhatAFeatureCanTravelUnlessTheInputSays) {
  const Level base = level_of({64, 64, 1}, {1, 1, 1});
  const auto on_level_3 = [&](const RefinementRules::Regridder& regridder, bool lock_step = false) {
    RefinementRules rules{.lock_step = lock_step, .regridder = regridder};
    for (Grid grid = base.grid(); rules.levels() < 5;) {
      grid.cells = LevelMap{.finer_by = {2, 1, 1}}(grid.cells);
      rules.finer.push_back({{2, 1, 1}, grid, {}, {4, 4, 1}});
    }
    const auto [stability, reserve] = dilations_of(Hierarchy(base, rules), 3);
    return std::array{stability, reserve};
  };
  using Both = std::array<Int3, 2>;
  EXPECT_EQ(on_level_3({}), (Both{{{8, 1, 1}, {4, 2, 2}}}));
  EXPECT_EQ(on_level_3({}, true), (Both{{{1, 1, 1}, {2, 2, 2}}}));
  EXPECT_EQ(on_level_3({.least_interval = 3}), (Both{{{24, 3, 1}, {4, 3, 2}}}));
  EXPECT_EQ(on_level_3({.stability = Int3{2, 1, 0}}), (Both{{{2, 1, 0}, {0, 0, 0}}}));
  EXPECT_EQ(on_level_3({.reserve = Int3{5, 0, 0}}), (Both{{{8, 1, 1}, {5, 0, 0}}}));
}

TEST(PatchSet, GivesDisjointBoxesOfJustItsPatchesAndTheirImages) {
  Dice dice(3);
  for (int trial = 0; trial < 50; ++trial) {
    const Int3 size = dice.between(Int3::filled(1), Int3::filled(40));
    const Int3 counts = dice.between(Int3::filled(1), {70, 12, 12});
    const LevelMap to_cells{.finer_by = size};
    const Level level = level_of(to_cells(Box{{}, counts}).hi, {1, 1, 1}, {trial % 2, 0, 1});
    const RefinementRules::FinerLevel rules{{2, 2, 2}, level.grid(), {}, size};
    PatchSet patches(rules);
    BoxSet expected;
    for (int n = 0; n < 6; ++n) {
      const PatchSet before = patches;
      const Box cells = dice.box_in(level.grid().cells.grown(size));
      patches.add(cells);
      const BoxSet added = level.images(LevelMap{size, size}(cells), level.grid().cells);
      EXPECT_TRUE(patches.contains(before));
      EXPECT_EQ(before.contains(patches), (added - expected).empty());
      expected |= added;
    }
    for (const GridBox& box : patches.boxes()) {
      EXPECT_EQ(box.cells.extent(), to_cells(box.patches()).extent());
      EXPECT_EQ((expected & box.cells).volume(), box.cells.volume());
      expected -= box.cells;
    }
    EXPECT_TRUE(expected.empty());
  }
}

TEST(Regridder, NamesTheReserveOnlyWhereRegridsAreManyAndCostly) {
  const std::string plain = "40 regrids; flagging and regridding took 35 ms";
  EXPECT_EQ(describe(Regridder::Tally{40, 0.035}, 0.1), plain);
  EXPECT_EQ(describe(Regridder::Tally{40, 0.035}, 0.74),
            plain + ", 74% of a step. A larger <cell_regrid_dilation> makes regrids rarer");
  EXPECT_EQ(describe(Regridder::Tally{0, 0.035}, 0.74),
            "0 regrids; flagging and regridding took 35 ms");
}

}  // namespace
}  // namespace selvage::test
