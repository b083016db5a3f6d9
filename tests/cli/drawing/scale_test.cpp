#include "cli/drawing/scale.hpp"

#include <gtest/gtest.h>

#include <limits>
#include <set>

namespace selvage::inspect {
namespace {

std::string tick_labels(const Scale& scale) {
  std::string labels;
  for (const Scale::Tick& tick : scale.ticks(5)) labels += (labels.empty() ? "" : " ") + tick.label;
  return labels;
}

TEST(PlotScale, TakesGivenTicksWhereTheyHaveRoom) {
  EXPECT_EQ(tick_labels(Scale(1, 64, true).with_ticks_at({0.5, 1, 4, 5, 16, 128})), "1 4 16");
}

TEST(PlotScale, TicksAreRoundAndHaveTheDigitsTheyNeed) {
  EXPECT_EQ(tick_labels({0, 1}), "0.0 0.2 0.4 0.6 0.8 1.0");
  EXPECT_EQ(tick_labels({-130, 260}), "-100 0 100 200");
  EXPECT_EQ(tick_labels({300, 300.0004}), "300.0000 300.0001 300.0002 300.0003 300.0004");
  EXPECT_EQ(tick_labels({0, 1.6e-9}), "0 5e-10 1.0e-9 1.5e-9");
  EXPECT_EQ(tick_labels({0.01, 20, true}), "0.01 0.1 1 10");
  EXPECT_EQ(tick_labels({1e-12, 1, true}), "1e-12 1e-9 1e-6 1e-3 1e0");
}

TEST(PlotScale, AConstantLiesInTheMiddle) {
  for (const double value : {0.0, -3.0, 1e-300, 1e300}) {
    EXPECT_NEAR(Scale(value, value).fraction(value), 0.5, 1e-9) << value;
  }
}

void expect_distinct_ticks_within(const Scale& scale) {
  const std::vector<Scale::Tick> ticks = scale.ticks(8);
  std::set<std::string> labels;
  for (const auto& [value, label] : ticks) {
    EXPECT_NEAR(scale.fraction(value), 0.5, 0.501) << label;
    labels.insert(label);
  }
  EXPECT_EQ(labels.size(), ticks.size());
  EXPECT_TRUE(ticks.size() >= 2 && ticks.size() <= 10) << ticks.size() << " ticks";
}

TEST(PlotScale, CopesWithAnyFiniteEnds) {
  using Limits = std::numeric_limits<double>;
  const std::vector ends{-Limits::max(),        -1.0,   0.0,
                         Limits::denorm_min(),  1e-300, 1.0,
                         1 + Limits::epsilon(), 1e300,  Limits::max()};
  for (auto low = ends.begin(); low != ends.end(); ++low) {
    for (auto high = low; high != ends.end(); ++high) {
      SCOPED_TRACE(testing::Message() << *low << " to " << *high);
      expect_distinct_ticks_within(Scale(*low, *high).padded(0.05));
      if (*low > 0) expect_distinct_ticks_within(Scale(*low, *high, true).padded(0.05));
    }
  }
}

}  // namespace
}  // namespace selvage::inspect
