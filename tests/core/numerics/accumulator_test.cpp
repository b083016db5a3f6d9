#include <selvage/detail/accumulator.hpp>

#include <algorithm>
#include <cmath>

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

using detail::Accumulator;
using detail::Combine;
using Limits = std::numeric_limits<double>;

/// Checks that values added one by one, and in batches through shared words, agree to the bit.
double combined(std::vector<double> values, Combine how = Combine::sum) {
  Accumulator singly(how);
  for (const double value : values) singly.add(value);

  std::reverse(values.begin(), values.end());
  std::array<detail::Word, detail::accumulator_words> shared{};
  for (std::span<double> rest = values; !rest.empty();) {
    const std::size_t count = std::min<std::size_t>(rest.size(), Accumulator::most_at_once);
    Accumulator batch(how);
    batch.add(rest.first(count));
    batch.merge_into(shared.data());
    rest = rest.subspan(count);
  }
  Accumulator batched(how);
  batched.take(shared.data());
  EXPECT_EQ(detail::bits_of(singly.value()), detail::bits_of(batched.value()));
  return singly.value();
}

TEST(Accumulator, SumsAreCorrectlyRounded) {
  Dice dice(3);
  for (int trial = 0; trial < 200; ++trial) {
    const int scale = dice.between(-900, 900);
    __int128_t exact = 0;
    std::vector<double> values(dice.between(1, 700));
    for (double& value : values) {
      const __int128_t whole =
          dice.between(-(1 << 29), 1 << 29) * (__int128_t{1} << dice.between(0, 80));
      exact += whole;
      value = std::ldexp(static_cast<double>(whole), scale);
    }
    EXPECT_EQ(combined(values), std::ldexp(static_cast<double>(exact), scale)) << "trial " << trial;
  }
}

TEST(Accumulator, LosesNothingAtTheEndsOfTheRange) {
  EXPECT_EQ(combined({1e308, 1e308, Limits::denorm_min(), -1e308, -1e308}), Limits::denorm_min());
  EXPECT_EQ(combined({1e-310, 3e-310, 1e-320}), 1e-310 + 3e-310 + 1e-320);
  EXPECT_EQ(combined({1, 0x1p-53}), 1);
  EXPECT_EQ(combined({-1, -0x1p-53, -1e-300}), -1 - 0x1p-52);
  EXPECT_EQ(combined({1e308, 1e308}), Limits::infinity());
  EXPECT_EQ(combined({}), 0);
}

TEST(Accumulator, TakesSparseValuesOfAnySize) {
  Dice dice(5);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<double> values(dice.between(2, 1200));
    const int lowest = dice.between(-1074, 960);
    const int highest = std::min(lowest + dice.between(0, 300), 990);
    const double survivor = std::ldexp(dice.between(1, 1 << 30), lowest);
    // All but one cancel in pairs.
    values[dice.between(0, static_cast<int>(values.size()) - 1)] = survivor;
    for (int pairs = dice.between(0, 60); pairs > 0; --pairs) {
      const int place = dice.between(1, static_cast<int>(values.size()) - 1);
      if (values[place] != 0 || values[place / 2] != 0) continue;
      values[place] = std::ldexp(dice.between(1, 1 << 30) / 3.0, dice.between(lowest, highest));
      values[place / 2] = -values[place];
    }
    EXPECT_EQ(combined(values), survivor) << "trial " << trial;
  }
}

TEST(Accumulator, InfinityAndNanComeThrough) {
  EXPECT_EQ(combined({1, -Limits::infinity()}), -Limits::infinity());
  EXPECT_TRUE(std::isnan(combined({Limits::infinity(), -Limits::infinity()})));
  for (const Combine how : {Combine::sum, Combine::min, Combine::max}) {
    EXPECT_TRUE(std::isnan(combined({1, Limits::quiet_NaN(), 2}, how)));
  }
}

TEST(Accumulator, ExtremesOrderSignedZerosToo) {
  EXPECT_EQ(combined({3, -2, 7}, Combine::min), -2);
  EXPECT_EQ(combined({-3, -2, -7}, Combine::max), -2);
  EXPECT_TRUE(std::signbit(combined({0.0, -0.0}, Combine::min)));
  EXPECT_FALSE(std::signbit(combined({0.0, -0.0}, Combine::max)));
  EXPECT_EQ(combined({}, Combine::min), Limits::infinity());
}

}  // namespace
}  // namespace selvage::test
