// A system for the compressed solvers.
#pragma once

#include <selvage/compression.hpp>

#include "tests/support/checks.hpp"

namespace selvage::test {

/// Points that are dense at one end of a bent sheet, so that clusters differ in size and shape.
inline std::vector<Ball> bent_sheet(int count) {
  Dice dice(count);
  std::vector<Ball> balls;
  for (int n = 0; n < count; ++n) {
    const double along = std::pow(dice.between(0, 100000) * 1e-5, 2);
    balls.push_back({{6 * along, dice.between(0, 100000) * 1e-5, std::sin(5 * along)}});
  }
  return balls;
}

/// A smoothed wave kernel. Its imaginary part is definite, so no pivot is small.
inline Entries smoothed_waves(const std::vector<Ball>& balls, std::span<const int> order) {
  std::vector<Vec3> points;
  for (const int index : order) points.push_back(balls[index].centre);
  return [points](int row, int column, MatrixView<Complex> block) {
    for (int j = 0; j < block.columns; ++j) {
      for (int i = 0; i < block.rows; ++i) {
        const Vec3 apart = points[row + i] - points[column + j];
        const double r = std::sqrt(dot(apart, apart) + 0.01);
        block(i, j) = std::polar(1 / r, 2 * r) + (row + i == column + j ? Complex(20, 20) : 0);
      }
    }
  };
}

inline void rough_sides(int row, int column, MatrixView<Complex> block) {
  for (int j = 0; j < block.columns; ++j) {
    for (int i = 0; i < block.rows; ++i)
      block(i, j) = std::polar(1.0, (row + i) * (row + i + 0.7 * (column + j)));
  }
}

inline double relative_difference(const std::vector<Complex>& a,
                                  const std::vector<Complex>& exact) {
  double difference = 0;
  double size = 0;
  for (std::size_t n = 0; n < exact.size(); ++n) {
    difference += std::norm(a.at(n) - exact[n]);
    size += std::norm(exact[n]);
  }
  return std::sqrt(difference / size);
}

}  // namespace selvage::test
