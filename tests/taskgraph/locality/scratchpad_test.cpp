#include "taskgraph/locality/scratchpad.hpp"

#include <selvage/selvage.hpp>

#include "tests/support/checks.hpp"
#include "tests/support/model.hpp"

namespace selvage::test {
namespace {

Model stencil_with(Halo halo) {
  const CellField<double> u{"u", walls::dirichlet(0)};
  const auto nothing = [](Point /*p*/, auto... /*views*/) {};
  return {
      level_of({8, 8, 8}, {1, 1, 1}),
      [&](Tasks& tasks) { tasks.host_kernel("start", nothing, computes(u)); },
      [&](Tasks& tasks) { tasks.host_kernel("step", nothing, reads(old(u), halo), computes(u)); },
      {}};
}

detail::Tiles tiles_of(const Model& model, Int3 extent, std::int64_t bytes) {
  return choose_tiles(model.program(), model.program().advance.tasks[0], extent, {bytes});
}

/// Tile by tile, in doubles.
std::int64_t moved_with(Int3 shape, Int3 extent, const Halo& halo) {
  std::int64_t points = 0;
  for_each_index({{}, detail::Tiles::counts(extent, shape)}, [&](Int3 position) {
    const Box tile = detail::Tiles::tile_at(position, shape, {{}, extent});
    points += reach_of(BoxSet(tile), halo).volume() + tile.volume();
  });
  return 8 * points;
}

TEST(Scratchpad, NoShapeThatFitsMovesLess) {
  Dice dice(9);
  for (int trial = 0; trial < 12; ++trial) {
    const Halo halo{dice.between({}, {2, 2, 2}), dice.between({}, {1, 1, 1}), dice.one_in(2)};
    const Int3 extent = dice.between({1, 1, 1}, {9, 8, 7});
    const int budget = dice.between(600, 4000);
    const detail::Tiles tiles = tiles_of(stencil_with(halo), extent, budget);
    EXPECT_LE(tiles.buffers * tiles.buffer_bytes, budget);
    const std::int64_t moved = traffic_of(tiles, extent).bytes;
    EXPECT_EQ(moved, moved_with(tiles.shape, extent, halo));
    for_each_index({{1, 1, 1}, extent + Int3::filled(1)}, [&](Int3 shape) {
      const Box tile{{}, shape};
      const std::int64_t bytes = 8 * (tile.grown(halo.below, halo.above).volume() + tile.volume());
      if (tiles.buffers * bytes > budget) return;
      EXPECT_GE(moved_with(shape, extent, halo), moved);
    });
  }
}

TEST(Scratchpad, SevenPointsIn64KiBAreDoubleBufferedAndMoveLittle) {
  const detail::Tiles tiles = tiles_of(stencil_with(halo::faces(1)), {128, 128, 128}, 64 << 10);
  const detail::Traffic traffic = traffic_of(tiles, {128, 128, 128});
  EXPECT_EQ(tiles.buffers, 2);
  EXPECT_EQ(traffic.unavoidable_bytes, 16 * 128 * 128 * 128);
  EXPECT_LE(10 * traffic.bytes, 13 * traffic.unavoidable_bytes);
}

TEST(Scratchpad, ARefusalNamesTheLeastBudgetThatWorks) {
  const Model model = stencil_with(halo::all(2));
  EXPECT_TRUE(refuses([&] { check_scratchpad(model.program(), 1007); }, {"'step'", "needs 1008"}));
  check_scratchpad(model.program(), 1008);
  EXPECT_EQ(tiles_of(model, {8, 8, 8}, 1008).shape, Int3::filled(1));
}

}  // namespace
}  // namespace selvage::test
