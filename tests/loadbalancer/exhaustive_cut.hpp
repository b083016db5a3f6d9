#pragma once

#include <algorithm>
#include <limits>

#include "tests/support/checks.hpp"

namespace selvage::test {

/// The least max(load / speed), by a dynamic programme that tries every cut for every rank.
template <class Load>
double exhaustive_bottleneck(const std::vector<Load>& loads, const std::vector<double>& speeds) {
  std::vector<double> best(loads.size() + 1, std::numeric_limits<double>::infinity());
  best[0] = 0;
  for (const double speed : speeds) {
    for (std::size_t end = loads.size(); end > 0; --end) {
      Load load = 0;
      for (std::size_t start = end; start-- > 0;) {
        load += loads[start];
        best[end] = std::min(best[end], std::max(best[start], static_cast<double>(load) / speed));
      }
    }
  }
  return best.back();
}

/// Equal, similar or very different.
inline std::vector<double> random_speeds(Dice& dice, int ranks) {
  const int most = dice.pick<int>({7, 20, 5000});
  std::vector<double> speeds(ranks);
  for (double& speed : speeds) speed = dice.between(7, most) / 7.0;
  return speeds;
}

}  // namespace selvage::test
