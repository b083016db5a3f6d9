#include "loadbalancer/cost_fit.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

namespace selvage {
namespace {

using Terms = CostFit::Terms;
constexpr int term_count = 3;

/// For the terms in the bit set `used`. Nothing if one of them follows from the others.
std::optional<Terms> solve_for(unsigned used, std::array<Terms, 3> matrix, Terms right) {
  constexpr double least_pivot = 1e-9;
  const std::array<Terms, 3> original = matrix;
  const auto is_used = [&](int term) { return (used >> term & 1U) != 0; };
  for (int pivot = 0; pivot < term_count; ++pivot) {
    if (!is_used(pivot)) continue;
    if (!(matrix[pivot][pivot] > least_pivot * original[pivot][pivot])) return std::nullopt;
    for (int row = 0; row < term_count; ++row) {
      const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
      for (int term = 0; term < term_count; ++term)
        matrix[row][term] -= factor * matrix[pivot][term];
      right[row] -= factor * right[pivot];
    }
  }
  Terms prices{};
  for (int term = 0; term < term_count; ++term) {
    if (is_used(term)) prices[term] = right[term] / matrix[term][term];
  }
  return prices;
}

}  // namespace

void CostFit::add(double cells, double work, double cost) {
  const Terms terms{1, cells, work};
  for (int row = 0; row < term_count; ++row) {
    for (int term = 0; term < term_count; ++term) products_[row][term] += terms[row] * terms[term];
    moments_[row] += terms[row] * cost;
  }
}

/// With three terms, trying each subset is the simplest way to keep the prices from going negative.
CostFit::Terms CostFit::prices() const {
  Terms best{};
  double most_explained = 0;
  for (unsigned used = 1; used < 1U << term_count; ++used) {
    const Terms prices = solve_for(used, products_, moments_).value_or(Terms{});
    const double explained =
        std::inner_product(prices.begin(), prices.end(), moments_.begin(), 0.0);
    if (*std::min_element(prices.begin(), prices.end()) < 0 || explained <= most_explained)
      continue;
    best = prices;
    most_explained = explained;
  }
  return best;
}

}  // namespace selvage
