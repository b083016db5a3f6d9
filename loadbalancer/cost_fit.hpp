#pragma once

#include <array>

namespace selvage {

/// A least-squares model of a patch's cost: a constant, a price for each cell, and one for each
/// unit of counted work. None of the three is negative.
class CostFit {
 public:
  using Terms = std::array<double, 3>;

  void add(double cells, double work, double cost);
  Terms prices() const;

 private:
  std::array<Terms, 3> products_{};  // of the normal equations
  Terms moments_{};
};

}  // namespace selvage
