// The tiled solver, against products in plain loops and against LAPACK.
#include <selvage/dense.hpp>

#include "dense/blas.hpp"
#include "dense/host_kernels.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/flows.hpp"

namespace selvage::test {
namespace {

/// A whole matrix, the same on every rank.
template <class T>
struct Whole {
  int rows;
  int columns;
  std::vector<T> entries = std::vector<T>(static_cast<std::size_t>(rows) * columns);

  T& operator()(int i, int j) { return entries[i + j * rows]; }
  T operator()(int i, int j) const { return entries[i + j * rows]; }
  MatrixView<T> view() { return {entries.data(), rows, columns}; }
};

template <class T>
Whole<T> random_whole(int rows, int columns, Dice& dice) {
  const auto part = [&] { return dice.between(-1'000'000, 1'000'000) * 1e-6; };
  Whole<T> whole{rows, columns};
  for (T& entry : whole.entries) {
    entry = static_cast<T>(part());
    if constexpr (std::same_as<T, Complex>) entry.imag(part());
  }
  return whole;
}

/// Its real part is definite, but it is far from diagonally dominant.
template <class T>
Whole<T> random_operator(int order, bool is_symmetric, Dice& dice) {
  Whole<T> a = random_whole<T>(order, order, dice);
  for (int j = 0; j < order; ++j) {
    a(j, j) += static_cast<T>(1.5 * std::sqrt(order) + 1);
    for (int i = 0; is_symmetric && i < j; ++i) a(i, j) = a(j, i);
  }
  return a;
}

/// What must not be read is NaN.
template <class T>
TiledMatrix<T> tiled(Flow& flow, const std::string& name, const Whole<T>& whole, int tile,
                     bool is_symmetric = false) {
  TiledMatrix<T> matrix(flow, name, {whole.rows, whole.columns, tile, is_symmetric});
  matrix.fill([whole, is_symmetric](int row, int column, MatrixView<T> part) {
    for (int j = 0; j < part.columns; ++j) {
      for (int i = 0; i < part.rows; ++i) {
        part(i, j) = is_symmetric && row + i < column + j ? T{NAN} : whole(row + i, column + j);
      }
    }
  });
  return matrix;
}

template <class T>
double plain_backward_error(const Whole<T>& a, const Whole<T>& x, const Whole<T>& b) {
  double error = 0;
  for (int j = 0; j < b.columns; ++j) {
    std::array<double, 4> norms{};
    auto& [of_a, of_x, of_b, of_residual] = norms;
    for (int i = 0; i < a.rows; ++i) {
      Complex residual = b(i, j);
      double sum = 0;
      for (int k = 0; k < a.rows; ++k) {
        residual -= Complex(a(i, k)) * Complex(x(k, j));
        sum += std::abs(a(i, k));
      }
      if (std::isnan(std::abs(residual))) return INFINITY;
      of_a = std::max(of_a, sum);
      of_x = std::max<double>(of_x, std::abs(x(i, j)));
      of_b = std::max<double>(of_b, std::abs(b(i, j)));
      of_residual = std::max(of_residual, std::abs(residual));
    }
    error = std::max(error, of_residual / (of_a * of_x + of_b));
  }
  return error;
}

template <class T>
double largest_difference(const std::vector<T>& one, const std::vector<T>& other) {
  double largest = 0;
  for (std::size_t n = 0; n < one.size(); ++n) {
    const double difference = std::abs(one[n] - other[n]);
    largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
  }
  return largest;
}

template <class T>
Whole<T> solution(Flow& flow, const Whole<T>& a, const Whole<T>& b, int tile, bool is_symmetric,
                  Runs runs = Runs::anywhere) {
  const TiledMatrix<T> x = tiled(flow, "X", b, tile);
  Factors(tiled(flow, "A", a, tile, is_symmetric), runs).solve(x);
  return {b.rows, b.columns, x.gather()};
}

template <class T>
void expect_small_backward_errors(double bound) {
  Dice dice(1);
  // One entry; less than a tile; whole tiles; a last tile of one row; three panels; deep halving.
  for (const auto& [order, tile, sides] :
       {std::array{1, 1, 1}, {5, 8, 3}, {32, 8, 8}, {33, 8, 19}, {75, 7, 2}, {150, 131, 3}}) {
    for (const bool is_symmetric : {true, false}) {
      SCOPED_TRACE(testing::Message() << order << " by " << tile << ", symmetric " << is_symmetric);
      const Whole<T> a = random_operator<T>(order, is_symmetric, dice);
      const Whole<T> b = random_whole<T>(order, sides, dice);
      run_flow({.workers = 2, .devices = is_symmetric == (order % 2 == 0) ? 0 : 1},
               [&, size = tile](Flow& flow) {
                 EXPECT_LT(plain_backward_error(a, solution(flow, a, b, size, is_symmetric), b),
                           bound);
               });
    }
  }
}

TEST(Dense, SolvesRealSystems) { expect_small_backward_errors<double>(1e-15); }
TEST(Dense, SolvesComplexSystems) { expect_small_backward_errors<Complex>(1e-15); }
TEST(Dense, SolvesInSinglePrecision) { expect_small_backward_errors<float>(5e-7); }

TEST(Dense, GivesLapacksCholeskyFactor) {
  Dice dice(2);
  Whole<double> a = random_operator<double>(90, true, dice);
  run_flow({.workers = 2, .devices = 1}, [&](Flow& flow) {
    const TiledMatrix<double> matrix = tiled(flow, "A", a, 40, true);
    const Factors factors(matrix);
    Whole<double> ours{90, 90, matrix.gather()};
    int status = -1;
    dense::Routine<double>("potrf")('L', 90, a.entries.data(), 90, &status);
    ASSERT_EQ(status, 0);
    for (int j = 0; j < 90; ++j) {
      for (int i = 0; i < j; ++i) a(i, j) = ours(i, j) = 0;
    }
    EXPECT_LT(largest_difference(ours.entries, a.entries), 1e-14);
  });
}

TEST(Dense, GivesTheSolutionsOfLapackWithPivoting) {
  for (const bool is_symmetric : {true, false}) {
    Dice dice(3);
    Whole<Complex> a = random_operator<Complex>(90, is_symmetric, dice);
    Whole<Complex> b = random_whole<Complex>(90, 50, dice);
    run_flow({.workers = 2, .devices = 1}, [&](Flow& flow) {
      const Whole<Complex> ours = solution(flow, a, b, 40, is_symmetric);
      std::vector<int> pivots(90);
      int status = -1;
      dense::Routine<Complex>("gesv")(90, 50, a.entries.data(), 90, pivots.data(), b.entries.data(),
                                      90, &status);
      ASSERT_EQ(status, 0);
      EXPECT_LT(largest_difference(ours.entries, b.entries), 1e-14);
    });
  }
}

TEST(Dense, GivesTheBitsOfOneRankOnAnyThreadsDevicesAndCaps) {
  constexpr int tile = 16;
  constexpr std::int64_t tile_bytes = sizeof(Complex) * tile * tile;
  for (const auto& [is_symmetric, sides] : {std::pair(true, 2), {false, 20}}) {
    Dice dice(4);
    const Whole<Complex> a = random_operator<Complex>(150, is_symmetric, dice);
    const Whole<Complex> b = random_whole<Complex>(150, sides, dice);
    const auto solve = [&, symmetric = is_symmetric](Flow& flow, Runs runs) {
      return solution(flow, a, b, tile, symmetric, runs).entries;
    };
    std::vector<Complex> alone;
    run_flow({.workers = 1}, [&](Flow& /*all*/) {
      Flow::local([&](Flow& flow) { alone = solve(flow, Runs::on_cores); });
    });
    const auto expect_same = [&](Flow& flow) { EXPECT_TRUE(solve(flow, Runs::anywhere) == alone); };
    run_flow({.workers = 3}, expect_same);
    run_flow({.workers = 1, .devices = 2, .emulated = true}, expect_same);
    run_flow({.workers = 2, .devices = 1, .emulated = true, .device_memory = 6 * tile_bytes},
             expect_same);

    std::vector<Complex> roomy;
    run_flow({.workers = 1, .devices = 1},
             [&](Flow& flow) { roomy = solve(flow, Runs::on_devices); });
    run_flow({.workers = 1, .devices = 2, .device_memory = 6 * tile_bytes},
             [&](Flow& flow) { EXPECT_TRUE(solve(flow, Runs::on_devices) == roomy); });
  }
}

TEST(Dense, FactorsServeSeveralSolves) {
  Dice dice(5);
  const Whole<double> a = random_operator<double>(40, false, dice);
  run_flow({.workers = 2}, [&](Flow& flow) {
    const Factors factors(tiled(flow, "A", a, 12));
    for (const int sides : {1, 30}) {
      const Whole<double> b = random_whole<double>(40, sides, dice);
      const TiledMatrix<double> x = tiled(flow, "X", b, 12);
      factors.solve(x);
      EXPECT_LT(plain_backward_error(a, {40, sides, x.gather()}, b), 1e-15);
    }
  });
}

TEST(Dense, MeasuresTheBackwardErrorOfAWrongSolution) {
  Dice dice(6);
  for (const bool is_symmetric : {true, false}) {
    const Whole<Complex> a = random_operator<Complex>(30, is_symmetric, dice);
    const Whole<Complex> b = random_whole<Complex>(30, 11, dice);
    Whole<Complex> x = random_whole<Complex>(30, 11, dice);
    run_flow({.workers = 2}, [&](Flow& flow) {
      const auto measure = [&] {
        return backward_error(tiled(flow, "A", a, 8, is_symmetric), tiled(flow, "X", x, 8),
                              tiled(flow, "B", b, 8));
      };
      EXPECT_NEAR(measure(), plain_backward_error(a, x, b), 1e-14);
      x(3, 2) = NAN;
      EXPECT_TRUE(std::isnan(measure()));
    });
  }
}

template <class T>
void expect_refusal(const Whole<T>& a, bool is_symmetric, const std::vector<std::string>& words) {
  for (const int devices : {0, 1}) {
    const auto factor = [&](Flow& flow) {
      const Factors factors(tiled(flow, "A", a, 40, is_symmetric));
    };
    EXPECT_TRUE(refuses<std::runtime_error>(
        [&] { run_flow({.workers = 2, .devices = devices}, factor); }, words));
  }
}

TEST(Dense, NamesTheTileOfTheFirstTinyPivot) {
  for (const bool is_symmetric : {true, false}) {
    Dice dice(7);
    Whole<Complex> a = random_operator<Complex>(130, is_symmetric, dice);
    // An equation that repeats another leaves a pivot of rounding errors.
    for (int k = 0; k < 130; ++k) a(75, k) = a(3, k);
    for (int k = 0; k < 130; ++k) a(k, 75) = a(k, 3);
    expect_refusal(a, is_symmetric, {"row 75,", "tile (1,1) of matrix 'A'", "is tiny", "reorder"});
  }
  expect_refusal(Whole<double>{50, 50}, true, {"row 0,", "tile (0,0)", "is tiny"});
}

TEST(Dense, RefusesIndefiniteAndNonFiniteMatrices) {
  Dice dice(8);
  Whole<double> a = random_operator<double>(100, true, dice);
  a(99, 99) = -1;
  expect_refusal(a, true, {"row 99,", "tile (2,2)", "not positive definite", "LU"});
  a(50, 1) = NAN;
  expect_refusal(a, false, {"row 50,", "tile (1,1)", "not finite"});
}

TEST(Dense, TakesMatricesOfAnyScale) {
  for (const double scale : {1e-200, 1e200}) {
    Dice dice(9);
    Whole<Complex> a = random_operator<Complex>(50, true, dice);
    for (Complex& entry : a.entries) entry *= scale;
    const Whole<Complex> b = random_whole<Complex>(50, 1, dice);
    run_flow({.workers = 1, .devices = 1}, [&](Flow& flow) {
      EXPECT_LT(plain_backward_error(a, solution(flow, a, b, 40, true), b), 1e-15);
    });
  }
}

TEST(Dense, RefusesShapesThatDoNotFit) {
  run_flow({.workers = 1}, [](Flow& flow) {
    using Wrong = std::logic_error;
    const auto matrix = [&](MatrixShape shape) { return TiledMatrix<double>(flow, "M", shape); };
    EXPECT_TRUE(refuses<Wrong>([&] { matrix({4, 4, 0}); }, {"'M'", "at least 1"}));
    EXPECT_TRUE(refuses<Wrong>([&] { matrix({4, 5, 2, true}); }, {"cannot be symmetric"}));
    EXPECT_TRUE(refuses<Wrong>([&] { matrix({50'000, 50'000, 1}); }, {"Enlarge"}));
    EXPECT_TRUE(refuses<std::runtime_error>([&] { matrix({1 << 25, 1 << 25, 1 << 20}); },
                                            {"needs 8388608.0 GiB on a node", "more nodes"}));
    EXPECT_TRUE(refuses<Wrong>([&] { matrix({4, 4, 2, true}).tile(0, 1); }, {"no tile (0,1)"}));
    EXPECT_TRUE(refuses<Wrong>([&] { Factors(matrix({4, 5, 2})); }, {"must be square"}));

    Dice dice(10);
    const TiledMatrix<double> a = tiled(flow, "A", random_operator<double>(4, false, dice), 2);
    const Factors factors(a);
    for (const MatrixShape shape : {MatrixShape{5, 1, 2}, {4, 1, 3}, {4, 4, 2, true}}) {
      EXPECT_TRUE(refuses<Wrong>([&] { factors.solve(matrix(shape)); }, {"4 rows, tiles of 2"}));
    }
    EXPECT_TRUE(refuses<Wrong>([&] { factors.solve(a); }, {"'A' holds the factors"}));
    EXPECT_TRUE(refuses<Wrong>([&] { backward_error(a, matrix({4, 1, 2}), matrix({4, 2, 2})); },
                               {"1 columns"}));
  });
}

TEST(DenseKernels, DivideByEveryTriangleAsBlasDoes) {
  using namespace dense;
  Dice dice(11);
  Whole<Complex> a = random_operator<Complex>(140, false, dice);
  for (Complex& entry : a.entries) entry /= 20;
  const Whole<Complex> b = random_whole<Complex>(140, 140, dice);
  for (const Side side : {Side::left, Side::right}) {
    for (const Triangle triangle : {Triangle::lower, Triangle::unit_lower, Triangle::upper}) {
      for (const Op op : {Op::plain, Op::transposed, Op::adjoint}) {
        const int rows = side == Side::left ? 140 : 9;
        Whole<Complex> ours = b;
        Whole<Complex> theirs = b;
        trsm(side, triangle, op, a.view(), ours.view().block(0, 0, rows, 149 - rows));
        Routine<Complex>("trsm")(static_cast<char>(side), triangle == Triangle::upper ? 'U' : 'L',
                                 static_cast<char>(op),
                                 triangle == Triangle::unit_lower ? 'U' : 'N', rows, 149 - rows,
                                 Complex{1}, a.entries.data(), 140, theirs.entries.data(), 140);
        EXPECT_LT(largest_difference(ours.entries, theirs.entries), 1e-13);
      }
    }
  }
}

TEST(DenseKernels, SayHowToGetALibraryThatIsMissing) {
  EXPECT_TRUE(refuses([] { SharedLibrary("/absent/libnone.so", "libnone.so", "Get it"); },
                      {"libnone.so", "Get it."}));
  EXPECT_TRUE(refuses([] { dense::Routine<double>("none"); }, {"dnone_", "libopenblas-dev"}));
}

}  // namespace
}  // namespace selvage::test
