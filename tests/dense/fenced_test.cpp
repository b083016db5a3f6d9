// Sanitizers do not see into OpenBLAS, so here a forbidden page follows every allocation.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "dense/compression/cross.hpp"
#include "dense/host_kernels.hpp"

namespace {

std::size_t rounded_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// Stored just before each allocation.
struct Mapping {
  void* start;
  std::size_t bytes;
};

}  // namespace

void* operator new(std::size_t wanted) {
  const std::size_t page = getpagesize();
  const std::size_t bytes = rounded_up(wanted, alignof(std::max_align_t));
  const std::size_t open = rounded_up(sizeof(Mapping) + bytes, page);
  void* start = mmap(nullptr, open + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED || mprotect(start, open, PROT_READ | PROT_WRITE) != 0) std::abort();
  void* data = static_cast<char*>(start) + (open - bytes);
  static_cast<Mapping*>(data)[-1] = {start, open + page};
  return data;
}

[[gnu::noinline]] void operator delete(void* data) noexcept {
  if (data == nullptr) return;
  const Mapping mapping = static_cast<Mapping*>(data)[-1];
  munmap(mapping.start, mapping.bytes);
}

void operator delete(void* data, std::size_t /*bytes*/) noexcept { operator delete(data); }

namespace selvage::compression {
namespace {

/// Of rank 3.
void three_waves(int row, int column, View block) {
  for (int j = 0; j < block.columns; ++j) {
    for (int i = 0; i < block.rows; ++i) {
      block(i, j) = 0;
      for (const double k : {0.3, 1.1, 2.3})
        block(i, j) += std::polar(k, k * (row + i + column + j));
    }
  }
}

double distance_from_waves(Matrix found) {
  Matrix waves(found.rows(), found.columns());
  three_waves(0, 0, waves.view());
  for (int j = 0; j < found.columns(); ++j) {
    for (int i = 0; i < found.rows(); ++i) waves.view()(i, j) -= found.view()(i, j);
  }
  return std::sqrt(squared_norm(waves.view()));
}

TEST(Blas, CompressesWithinItsOperands) {
  // Kernels unroll by four or eight, and treat each remainder apart.
  for (int rows = 24; rows < 32; ++rows) {
    for (int columns = 24; columns < 32; ++columns) {
      Matrix waves(rows, columns);
      three_waves(0, 0, waves.view());
      const LowRank crosses =
          cross_approximation(three_waves, {0, rows}, {0, columns}, 1e-10).value_or(LowRank{});
      ASSERT_GE(crosses.rank(), 3);
      for (const LowRank& a : {crosses, truncated(crosses, 1e-10), tightened(crosses, 1e-10),
                               tightened(compressed(waves.view(), 0), 1e-10)}) {
        EXPECT_LT(distance_from_waves(product(a.u.view(), Op::plain, a.v.view(), Op::transposed)),
                  1e-9);
      }
    }
  }
}

TEST(Blas, FactorsAndSolvesWithinItsOperands) {
  for (int order = 1; order <= 40; ++order) {
    Matrix waves(order, 1 + order % 5);
    three_waves(0, 0, waves.view());
    Matrix a(order, order);
    three_waves(0, 0, a.view());
    for (int n = 0; n < order; ++n) a.view()(n, n) += 200;
    Matrix x = product(a.view(), Op::plain, waves.view(), Op::plain);
    ASSERT_FALSE(dense::factor_symmetric(a.view(), 0));
    for (const Op op : {Op::plain, Op::transposed})
      dense::trsm(dense::Side::left, dense::Triangle::lower, op, a.view(), x.view());
    EXPECT_LT(distance_from_waves(x), 1e-12);
  }
}

}  // namespace
}  // namespace selvage::compression
