#include <selvage/random.hpp>

#include <cmath>

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

using FourWords = Vec<std::uint32_t, 4>;

// The vectors that the authors publish with Random123.
TEST(Random, PhiloxGivesTheKnownAnswers) {
  EXPECT_EQ(philox({}, {}), (FourWords{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
  EXPECT_EQ(philox(FourWords::filled(0xffffffff), {0xffffffff, 0xffffffff}),
            (FourWords{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, {0xa4093822, 0x299f31d0}),
            (FourWords{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

TEST(Random, AStreamCountsThroughPhilox) {
  Random random({1, -1, 3}, 4, 5);
  for (std::uint32_t block = 0; block < 3; ++block) {
    EXPECT_EQ((FourWords{random.bits(), random.bits(), random.bits(), random.bits()}),
              philox({1, 0xffffffff, 3, block}, {4, 5}));
  }
}

TEST(Random, NeighbouringCellsAreUniformAndUncorrelated) {
  constexpr int cells = 40000;
  double mean = 0;
  double variance = 0;
  double covariance = 0;
  for (int i = 0; i < cells; ++i) {
    const double here = Random({i, 0, 0}).uniform() - 0.5;
    ASSERT_LT(std::abs(here), 0.5);
    mean += here / cells;
    variance += here * here / cells;
    covariance += here * (Random({i + 1, 0, 0}).uniform() - 0.5) / cells;
  }
  EXPECT_NEAR(mean, 0, 0.006);
  EXPECT_NEAR(variance, 1.0 / 12, 0.0015);
  EXPECT_NEAR(covariance, 0, 0.0017);
}

}  // namespace
}  // namespace selvage::test
