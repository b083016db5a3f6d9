#include <selvage/block_low_rank.hpp>

#include "tests/dense/sheet.hpp"
#include "tests/support/flows.hpp"

namespace selvage::test {
namespace {

struct TiledCase {
  int size;
  int tile;
  double tolerance;  ///< 0 for the dense solver.
  int sides = 3;
  Runs runs = Runs::on_devices;
};

struct Solved {
  std::vector<Complex> x;
  std::int64_t bytes = 0;
};

Entries sheet_of(int size) {
  const std::vector<Ball> balls = bent_sheet(size);
  return smoothed_waves(balls, Clusters(balls).order());
}

Solved solve_in_tiles(Flow& flow, const TiledCase& given, const Entries& entries) {
  const MatrixShape shape{given.size, given.size, given.tile, true};
  const TiledMatrix<Complex> x(flow, "x", {given.size, given.sides, given.tile});
  x.fill(rough_sides);
  if (given.tolerance == 0) {
    const TiledMatrix<Complex> a(flow, "A", shape);
    a.fill(entries);
    Factors<Complex>(a, Runs::on_cores).solve(x);
    return {x.gather()};
  }
  const BlockLowRankFactors factors(flow, "A", shape, assembly_on_cores(flow, entries),
                                    given.tolerance, given.runs);
  factors.solve(x);
  return {x.gather(), factors.bytes()};
}

double error_of(Flow& flow, TiledCase given, const Entries& entries) {
  const Solved found = solve_in_tiles(flow, given, entries);
  given.tolerance = 0;
  return relative_difference(found.x, solve_in_tiles(flow, given, entries).x);
}

TEST(BlockLowRank, AgreesWithTheDenseSolverToItsTolerance) {
  run_flow({.workers = 2, .devices = 1}, [](Flow& flow) {
    for (const TiledCase given : {TiledCase{1, 8, 1e-4},
                                  {67, 33, 1e-4, 70},
                                  {400, 20, 1e-6},
                                  {803, 201, 1e-3, 3, Runs::anywhere},
                                  {803, 300, 1e-12}}) {
      EXPECT_LT(error_of(flow, given, sheet_of(given.size)), 3 * given.tolerance) << given.size;
    }
  });
}

TEST(BlockLowRank, FindsEachRankFromNoneToFull) {
  constexpr int tile = 150;
  for (const int rank : {0, 1, 24, 32, 61, tile}) {
    // Columns of Fourier's matrix are orthogonal, so the lower tile has just this rank.
    const Entries entries = [rank](int row, int column, MatrixView<Complex> block) {
      for (int j = 0; j < block.columns; ++j) {
        for (int i = 0; i < block.rows; ++i) {
          block(i, j) = row + i == column + j ? 400 : 0;
          for (int n = 0; n < rank && row != column; ++n)
            block(i, j) += std::polar(1.0, 2 * M_PI * n * (i + j) / tile);
        }
      }
    };
    run_flow({.devices = 1}, [&](Flow& flow) {
      const TiledCase given{2 * tile, tile, 1e-9};
      EXPECT_LT(error_of(flow, given, entries), 1e-9) << rank;
      EXPECT_EQ(solve_in_tiles(flow, given, entries).bytes, 2 * tile * (tile + rank) * 16);
    });
  }
}

TEST(BlockLowRank, GivesTheSameBitsInADeviceFarSmallerThanTheFactor) {
  constexpr TiledCase given{1100, 40, 1e-6, 5};
  constexpr std::int64_t small = 600000;
  Solved roomy;
  const FlowTally tally = run_flow({.workers = 1, .devices = 1}, [&](Flow& flow) {
    roomy = solve_in_tiles(flow, given, sheet_of(given.size));
  });
  EXPECT_GT(roomy.bytes, 10 * small);
  EXPECT_LT(tally.launches, tally.device_tasks);
  run_flow({.workers = 3, .devices = 1, .device_memory = small}, [&](Flow& flow) {
    EXPECT_TRUE(solve_in_tiles(flow, given, sheet_of(given.size)).x == roomy.x);
  });
}

TEST(BlockLowRank, GivesTheBitsOfOneCoreOnEmulatedDevicesAndRanks) {
  constexpr TiledCase given{600, 70, 1e-4, 80, Runs::anywhere};
  Solved alone;
  run_flow({}, [&](Flow& /*all*/) {
    Flow::local([&](Flow& flow) { alone = solve_in_tiles(flow, given, sheet_of(given.size)); });
  });
  run_flow({.workers = 2, .devices = world().rank() == 1 ? 0 : 2, .emulated = true},
           [&](Flow& flow) {
             const Solved spread = solve_in_tiles(flow, given, sheet_of(given.size));
             EXPECT_TRUE(spread.x == alone.x);
             EXPECT_EQ(spread.bytes, alone.bytes);
           });
}

TEST(BlockLowRank, NamesTheTileOfABadPivotAndRefusesWhatDoesNotFit) {
  for (const double flaw : {1.0, std::nan("")}) {
    const Entries entries = [flaw](int row, int column, MatrixView<Complex> block) {
      for (int j = 0; j < block.columns; ++j) {
        for (int i = 0; i < block.rows; ++i) block(i, j) = row + i == column + j ? 1 : 0;
      }
      if (row == 100 && column == 0) block(33, 7) = flaw;
    };
    const auto solve = [&](Flow& flow) { solve_in_tiles(flow, {150, 50, 1e-4}, entries); };
    EXPECT_TRUE(
        refuses<std::runtime_error>([&] { run_flow({.devices = 1}, solve); },
                                    {"row 133", "(2,2)", flaw > 0 ? "tiny" : "not finite"}));
  }
  run_flow({}, [](Flow& flow) {
    const TileAssembly assembly = assembly_on_cores(flow, sheet_of(20));
    const auto factors = [&](bool is_symmetric, double tolerance) {
      return BlockLowRankFactors(flow, "A", {20, 20, 8, is_symmetric}, assembly, tolerance);
    };
    using Misuse = std::invalid_argument;
    EXPECT_TRUE(refuses<Misuse>([&] { factors(true, 0); }, {"1e-12 to 0.1"}));
    EXPECT_TRUE(refuses<Misuse>([&] { factors(false, 0.1); }, {"symmetric"}));
    EXPECT_TRUE(refuses<Misuse>([&] { factors(true, 0.1).solve({flow, "x", {20, 1, 10}}); },
                                {"'x'", "tiles of 8"}));
  });
}

}  // namespace
}  // namespace selvage::test
