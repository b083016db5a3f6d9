#include "loadbalancer/bottleneck.hpp"

#include "tests/loadbalancer/exhaustive_cut.hpp"
#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

TEST(Bottleneck, IsExactlyThatOfADynamicProgramme) {
  Dice dice(21);
  for (int trial = 0; trial < 3000; ++trial) {
    const int most = dice.pick<int>({0, 1, 5, 1000, 1 << 30});
    const int zeros = dice.pick<int>({2, 1000});
    std::vector<std::int64_t> loads(dice.between(1, 40));
    for (std::int64_t& load : loads) load = dice.one_in(zeros) ? 0 : dice.between(0, most);
    if (dice.one_in(4)) {
      loads[dice.between(0, static_cast<int>(loads.size()) - 1)] = std::int64_t{1000} * most;
    }
    const std::vector<double> speeds =
        random_speeds(dice, dice.between(1, dice.pick<int>({6, 50})));
    ASSERT_EQ(least_bottleneck(ListedChain(loads), speeds), exhaustive_bottleneck(loads, speeds))
        << "in trial " << trial;
  }
}

TEST(Bottleneck, LeavesASlowRankOutWhereThatIsQuicker) {
  EXPECT_EQ(least_bottleneck(ListedChain({6, 6}), std::array{2.0, 0.1, 3.0}), 3.0);
}

}  // namespace
}  // namespace selvage::test
