#pragma once

#include <fmt/format.h>
#include <selvage/compression.hpp>

namespace selvage::dense {

inline void require_tolerance(const std::string& matrix, double tolerance) {
  constexpr double least = CompressedFactors::least_tolerance;
  constexpr double most = CompressedFactors::most_tolerance;
  if (tolerance >= least && tolerance <= most) return;
  throw std::invalid_argument(fmt::format("matrix '{}' has the tolerance {}. Use {} to {}.", matrix,
                                          tolerance, least, most));
}

}  // namespace selvage::dense
