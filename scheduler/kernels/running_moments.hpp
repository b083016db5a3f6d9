#pragma once

#include <selvage/refinement.hpp>

namespace selvage {

/// A mean over time, in which the value after each step counts with that step's size.
struct RunningMoments {
  /// Times that differ by less than this share of a step count as equal.
  static constexpr double rounding = 1e-6;

  detail::Scalar scalar;
  int components;
  double start;
  bool has_variance;
};

/// It reads the field, and modifies the mean and then the variance, which hold doubles.
detail::KernelCall running_moments_kernel(const RunningMoments& how);

}  // namespace selvage
