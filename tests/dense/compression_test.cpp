#include <selvage/compression.hpp>

#include <numeric>

#include "dense/compression/cross.hpp"
#include "tests/dense/sheet.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/flows.hpp"

namespace selvage::test {
namespace {

using compression::LowRank;
using compression::Matrix;
using compression::product;
using dense::Op;

double distance_between(const LowRank& a, const Matrix& exact) {
  Matrix difference = product(a.u.view(), Op::plain, a.v.view(), Op::transposed);
  for (int j = 0; j < exact.columns(); ++j) {
    for (int i = 0; i < exact.rows(); ++i) difference.view()(i, j) -= exact.view()(i, j);
  }
  return std::sqrt(compression::squared_norm(difference.view()));
}

struct SheetCase {
  int size;
  double tolerance;
  int most_tiles = 16;
  int sides = 3;
};

/// Without a tolerance, by the dense solver.
std::vector<Complex> solve_on_sheet(Flow& flow, const SheetCase& given) {
  const std::vector<Ball> balls = bent_sheet(given.size);
  const Clusters clusters(balls, given.most_tiles);
  const Entries entries = smoothed_waves(balls, clusters.order());
  const TiledMatrix<Complex> x(flow, "x", {given.size, given.sides, clusters.tile()});
  x.fill(rough_sides);
  if (given.tolerance > 0) {
    CompressedFactors(flow, "A", clusters, entries, given.tolerance).solve(x);
  } else {
    const TiledMatrix<Complex> a(flow, "A", {given.size, given.size, clusters.tile(), true});
    a.fill(entries);
    Factors<Complex>(a).solve(x);
  }
  return x.gather();
}

TEST(LowRank, TruncationsKeepTheirErrorAndFindTheLeastRank) {
  // Columns of Fourier's matrix are orthogonal, so the singular values are 1, 1/4, 1/16 and so on.
  LowRank given{Matrix(50, 20), Matrix(31, 20)};
  for (Matrix* factor : {&given.u, &given.v}) {
    const double rows = factor->rows();
    for (int j = 0; j < 20; ++j) {
      for (int i = 0; i < factor->rows(); ++i)
        factor->view()(i, 7 * j % 20) =
            std::polar(std::pow(0.5, j) / std::sqrt(rows), 2 * M_PI * i * j / rows);
    }
  }
  const Matrix exact = product(given.u.view(), Op::plain, given.v.view(), Op::transposed);
  EXPECT_NEAR(norm_of(given), std::sqrt(16.0 / 15), 1e-12);
  for (const int rank : {0, 1, 7, 18}) {
    const double error = 1.5 * std::pow(0.25, rank);
    for (const LowRank& quick :
         {truncated(given, error), compression::compressed(exact.view(), error)}) {
      EXPECT_LE(distance_between(quick, exact), error);
      EXPECT_LE(quick.rank(), rank + 2);
    }
    const LowRank best = tightened(compression::compressed(exact.view(), 0), error);
    EXPECT_LE(distance_between(best, exact), error);
    EXPECT_EQ(best.rank(), rank);
  }
}

TEST(LowRank, CrossesFindEachOfTwoSeparateParts) {
  const Entries two_parts = [](int row, int column, MatrixView<Complex> block) {
    for (int j = 0; j < block.columns; ++j) {
      for (int i = 0; i < block.rows; ++i) {
        const bool is_coupled = (row + i) % 200 / 100 == (column + j) % 200 / 100;
        block(i, j) = is_coupled ? Complex(0, 1.0 / std::abs(row + i - column - j)) : 0;
      }
    }
  };
  Matrix exact(200, 200);
  two_parts(200, 0, exact.view());
  const LowRank found =
      compression::cross_approximation(two_parts, {200, 200}, {0, 200}, 1e-8).value_or(LowRank{});
  ASSERT_GT(found.rank(), 0);
  EXPECT_LT(found.rank(), 25);
  EXPECT_LT(distance_between(found, exact), 1e-8 * norm_of(found));
}

TEST(Clusters, OrderEachUnknownOnceAndRefuseWhatHasNoPlace) {
  for (const std::vector<Ball>& balls : {bent_sheet(1), bent_sheet(1025), std::vector<Ball>(300)}) {
    const Clusters clusters(balls);
    std::vector<int> all(balls.size());
    std::iota(all.begin(), all.end(), 0);
    EXPECT_TRUE(std::is_permutation(all.begin(), all.end(), clusters.order().begin(),
                                    clusters.order().end()));
  }
  EXPECT_EQ(Clusters(bent_sheet(1025)).tile(), 257);
  EXPECT_EQ(Clusters(bent_sheet(1025), 3).tile(), 513);
  EXPECT_TRUE(
      refuses<std::invalid_argument>([] { Clusters(std::vector<Ball>{}); }, {"0 unknowns"}));
  EXPECT_TRUE(refuses<std::invalid_argument>(
      [] { Clusters(std::vector<Ball>{{}, {{0, std::nan(""), 0}}}); }, {"unknown 1"}));
}

TEST(Compression, AgreesWithTheDenseSolverToItsTolerance) {
  run_flow({.workers = 2}, [](Flow& flow) {
    for (const SheetCase given : {SheetCase{1, 1e-4},
                                  {101, 1e-4, 1, 130},
                                  {259, 1e-12, 16, 140},
                                  {803, 1e-3, 1},
                                  {803, 1e-8}}) {
      const std::vector<Complex> exact =
          solve_on_sheet(flow, {given.size, 0, given.most_tiles, given.sides});
      EXPECT_LT(relative_difference(solve_on_sheet(flow, given), exact), 3 * given.tolerance)
          << given.size;
    }
  });
}

TEST(Compression, GivesTheBitsOfOneThreadOnOneRank) {
  constexpr SheetCase given{1100, 1e-4, 16, 30};
  std::vector<Complex> alone;
  run_flow({.workers = 1}, [&](Flow& /*all*/) {
    Flow::local([&](Flow& flow) { alone = solve_on_sheet(flow, given); });
  });
  run_flow({.workers = 3}, [&](Flow& flow) { EXPECT_TRUE(solve_on_sheet(flow, given) == alone); });
}

TEST(Compression, StoresLessAtALooserTolerance) {
  run_flow({.workers = 2}, [](Flow& flow) {
    const std::vector<Ball> balls = bent_sheet(800);
    const Clusters clusters(balls);
    const auto bytes_at = [&](double tolerance) {
      return CompressedFactors(flow, "A", clusters, smoothed_waves(balls, clusters.order()),
                               tolerance)
          .bytes();
    };
    const std::int64_t tight = bytes_at(1e-5);
    EXPECT_LT(tight, 0.6 * 800 * 400 * sizeof(Complex));
    EXPECT_LT(bytes_at(1e-2), tight * 3 / 4);
  });
}

TEST(Compression, NamesTheTileOfATinyPivotOrOfAnEntryThatIsNotFinite) {
  const Clusters clusters(bent_sheet(400));
  for (const double flaw : {1e-20, std::nan("")}) {
    const Entries entries = [flaw](int row, int column, MatrixView<Complex> block) {
      for (int j = 0; j < block.columns; ++j) {
        for (int i = 0; i < block.rows; ++i) block(i, j) = row + i == column + j ? 1 : 0;
        if (column + j == 333 && row <= 333 && 333 < row + block.rows) block(333 - row, j) = flaw;
      }
    };
    const auto factor = [&](Flow& flow) {
      CompressedFactors(flow, "A", clusters, entries, 1e-4).bytes();
    };
    EXPECT_TRUE(refuses<std::runtime_error>(
        [&] { run_flow({}, factor); }, {"A(1,1)", flaw > 0 ? "pivot of row 333" : "not finite"}));
  }
}

TEST(Compression, RefusesEntriesWhoseSquaresUnderflow) {
  const Clusters clusters(bent_sheet(100));
  const Entries entries = [](int row, int column, MatrixView<Complex> block) {
    for (int j = 0; j < block.columns; ++j) {
      for (int i = 0; i < block.rows; ++i) block(i, j) = row + i == column + j ? 1e-170 : 1e-173;
    }
  };
  const auto factor = [&](Flow& flow) {
    CompressedFactors(flow, "A", clusters, entries, 1e-4).bytes();
  };
  EXPECT_TRUE(
      refuses<std::runtime_error>([&] { run_flow({}, factor); }, {"A(0,0)", "Scale them up"}));
}

TEST(Compression, RefusesWhatDoesNotFit) {
  run_flow({}, [](Flow& flow) {
    const std::vector<Ball> balls = bent_sheet(20);
    const Clusters clusters(balls);
    const Entries entries = smoothed_waves(balls, clusters.order());
    const TiledMatrix<Complex> x(flow, "x", {20, 1, 10});
    using Misuse = std::invalid_argument;
    EXPECT_TRUE(refuses<Misuse>([&] { CompressedFactors(flow, "A", clusters, entries, 0); },
                                {"'A'", "1e-12 to 0.1"}));
    EXPECT_TRUE(
        refuses<Misuse>([&] { CompressedFactors(flow, "A", clusters, entries, 0.1).solve(x); },
                        {"'x'", "tiles of 20"}));
    EXPECT_TRUE(refuses<Misuse>([&] { add_product(1, entries, x, {flow, "y", {20, 2, 10}}); },
                                {"'y'", "same columns"}));
  });
}

TEST(Compression, MultipliesByAMatrixThatIsNotStored) {
  constexpr int from = 1200;
  constexpr int to = 70;
  Matrix m(from, to);
  rough_sides(0, 0, m.view());
  const Matrix expected =
      product(m.view(), Op::transposed, m.view().block(0, 0, from, 2), Op::plain);
  run_flow({.workers = 2}, [&](Flow& flow) {
    const TiledMatrix<Complex> x(flow, "x", {from, 2, 700});
    const TiledMatrix<Complex> y(flow, "y", {to, 2, 700});
    x.fill(rough_sides);
    for (const double alpha : {3, -2}) add_product(alpha, rough_sides, x, y);
    EXPECT_LT(relative_difference(y.gather(), {expected.view().data,
                                               expected.view().data + std::ptrdiff_t{2} * to}),
              1e-13);
  });
}

}  // namespace
}  // namespace selvage::test
