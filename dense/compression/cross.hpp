// Adaptive cross approximation: a low-rank form from a few rows and columns.
#pragma once

#include <selvage/compression.hpp>

#include <optional>

#include "dense/compression/low_rank.hpp"

namespace selvage::compression {

/// A run of unknowns.
struct Range {
  int first;
  int size;
};

/// A block of a symmetric matrix, within about `tolerance` of its norm. Nothing if that would save
/// no memory.
std::optional<LowRank> cross_approximation(const Entries& entries, Range rows, Range columns,
                                           double tolerance);

}  // namespace selvage::compression
