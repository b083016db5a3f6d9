#pragma once

#include <selvage/components/mpm/tensor.hpp>

#include "reading.hpp"

#include <span>

namespace selvage::components::solids {

/// Properties that vary with the colour: linearly between some entries, and not beyond those.
template <int N>
class ByColour {
 public:
  using Values = Vec<double, N>;

  explicit ByColour(const Values& constant) : values_{constant} {}
  ByColour(const Input& block, const std::array<const char*, N>& tags) : count_(0) {
    for (const Input& entry : block.children("entry")) {
      if (count_ == most) entry.fail("there are over 16 entries", "Use fewer");
      colours_[count_] = entry.get<double>("color");
      if (count_ > 0 && colours_[count_] <= colours_[count_ - 1])
        entry.child("color").fail("this colour does not rise", "Put the entries in order");
      for (int n = 0; n < N; ++n) values_[count_][n] = entry.non_negative<double>(tags.at(n));
      ++count_;
    }
    if (count_ == 0) block.fail("there is no <entry>", "Add one");
  }

  SELVAGE_FUNCTION Values at(double colour) const {
    if (colour <= colours_[0]) return values_[0];
    for (int n = 1; n < count_; ++n) {
      if (colour > colours_[n]) continue;
      const double share = (colour - colours_[n - 1]) / (colours_[n] - colours_[n - 1]);
      return (1 - share) * values_[n - 1] + share * values_[n];
    }
    return values_[count_ - 1];
  }
  std::span<const Values> entries() const { return {values_, static_cast<std::size_t>(count_)}; }

 private:
  static constexpr int most = 16;
  int count_ = 1;
  double colours_[most] = {};
  Values values_[most] = {};
};

}  // namespace selvage::components::solids
